#include "base/text.h"
#include "cli/api_client.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/autoscaling/api.h"
#include "features/recovery/cli/view.h"
#include "features/registry.h"

namespace assay {
namespace {

struct CapacityOptions : CommonOptions {
  std::string window;

  Arguments Declare() override { return {{"--window DURATION", &window, "How far back (7d)"}}; }
};

void PrintLoop(const CapacityInfo& cluster) {
  const Console out = Console::Out();
  if (!cluster.loop) {
    out.Line(Format("{}: no capacity loop has run", cluster.name));
    return;
  }
  const CapacityStatus& status = cluster.loop->status;
  out.Line(PrintableLine(Format("{}{}: {}; a buffer of {} ({})", cluster.name,
                                cluster.dry_run == true ? " (dry run)" : "",
                                Plural(status.pending_pods, "pending pod"),
                                Plural(status.buffer_shards, "shard"), status.buffer_reason)));
  if (cluster.loop->failing) out.Line(PrintableLine("its last iteration failed: " + status.error));
  PrintList(status.groups, {"name", "min", "max", "ready", "coming", "leaving", "unneeded"}, false);
  for (const Unplaced& some : cluster.loop->unplaceable.value_or(std::vector<Unplaced>()))
    out.Line(PrintableLine(Format("cannot place {}: {}", some.pod, some.reason)));
}

Result<ExitCode> ShowCapacity(const CapacityOptions& options) {
  ApiClient api(options);
  const CapacityReport capacity = ASSAY_TRY(api.Call(kGetCapacity, {options.window}));
  const LoadEventReport load = ASSAY_TRY(api.Call(kListLoadEvents, {{options.window}}));
  if (options.json) {
    boost::json::value both = ToJson(capacity);
    both.as_object()["recovery"] = ToJson(load);
    PrintJson(both);
    return ExitCode::kDone;
  }
  for (const CapacityInfo& cluster : capacity.clusters) PrintLoop(cluster);
  Console::Out().Line();
  std::vector<Cells> rows = {{"load event", "began", "status", "degraded", "runs", "diagnosis"}};
  for (const LoadEventInfo& event : load.events) {
    rows.push_back({event.id, FormatTime(event.began),
                    std::string(event.ended ? Name(event.recovery.status) : "open"),
                    SecondsText(event.recovery.seconds_at_least), std::to_string(event.run_count),
                    std::string(event.diagnosis ? Name(*event.diagnosis) : "")});
  }
  if (rows.size() == 1) {
    Console::Out().Line("no load events");
  } else {
    PrintTable(rows);
  }
  PrintRecoverySummary(load.summary);
  return ExitCode::kDone;
}

}  // namespace

Commands CapacityCommands() {
  return {MakeCommand("capacity", "Show a server's nodes, warm buffer and load events",
                      {"", "--window 30d"}, ShowCapacity)};
}

}  // namespace assay
