// What a tenant may use: its quota, and the target environments.

#include <cmath>

#include "cli/api_client.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/quotas/api.h"
#include "features/registry.h"
#include "features/runs/cli/run_client.h"

namespace assay {
namespace {

// "6 of 4 (2 borrowed)"
std::string UsageText(const QuotaUsage& usage, double unit, std::string_view suffix) {
  const auto amount = [&](double value) {
    return Format("{:g}{}", std::round(100 * value / unit) / 100, suffix);
  };
  const std::string text = Format("{} of {}", amount(usage.used), amount(usage.nominal_quota));
  return usage.borrowed == 0 ? text : Format("{} ({} borrowed)", text, amount(usage.borrowed));
}

void PrintQueues(const std::vector<QueueInfo>& queues) {
  std::vector<Cells> usage = {
      {"tenant", "cluster", "cohort", "cpu", "memory", "running", "waiting"}};
  std::vector<Cells> waiting = {{"tenant", "position", "run", "urgency", "waiting for"}};
  for (const QueueInfo& queue : queues) {
    usage.push_back({queue.tenant, queue.cluster, queue.cohort, UsageText(queue.cpu, 1, ""),
                     UsageText(queue.memory, 1U << 30U, "Gi"), std::to_string(queue.running_runs),
                     std::to_string(queue.waiting.size())});
    for (const WaitingRun& run : queue.waiting) {
      waiting.push_back({queue.tenant, std::to_string(run.position), run.run_id,
                         std::string(Name(run.urgency)), run.waiting_for});
    }
  }
  PrintTable(usage);
  if (waiting.size() == 1) return;
  Console::Out().Line();
  PrintTable(waiting);
}

Result<ExitCode> ShowQueue(const TenantFolderOptions& options) {
  std::vector<QueueInfo> queues;
  if (const auto client = ASSAY_TRY(RunClient::Open(Workspace::Locate(options))))
    queues = ASSAY_TRY(client->api().Call(kGetQueue, {options.tenant})).items;
  if (options.json || queues.empty()) return PrintList(queues, {}, true);
  PrintQueues(queues);
  return ExitCode::kDone;
}

Result<ExitCode> ListEnvironments(const TenantOptions& options) {
  return PrintList(ASSAY_TRY(ApiClient(options).Call(kListEnvironments, {options.tenant})).items,
                   {"name", "variables", "secrets", "locks", "destinations"}, options.json);
}

}  // namespace

Commands QueueCommands() {
  return {MakeCommand("queue", "Show usage against quota, and why each waiting run waits",
                      {"", "--tenant team-payments"}, ShowQueue),
          MakeCommand("environments", "List the target environments that --environment may name",
                      {""}, ListEnvironments)};
}

}  // namespace assay
