#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/registry.h"
#include "schema/json.h"
#include "server/cli/installation.h"
#include "server/live_config.h"
#include "server/server.h"

namespace assay {
namespace {

struct ServeOptions : InstallationOptions {
  std::string listen;
  bool no_sandbox = false;
  bool behind_proxy = false;
  bool key_was_lost = false;
  bool check = false;

  Arguments Declare() override {
    return Concat(
        {InstallationOptions::Declare(),
         {{"--listen HOST:PORT", &listen, "Where to listen (127.0.0.1:8080)"},
          {"--no-sandbox", &no_sandbox, "Let tests read whatever the server can"},
          {"--behind-proxy", &behind_proxy,
           "A proxy ends TLS, so allow plain HTTP beyond loopback"},
          {"--key-was-lost", &key_was_lost,
           "Write off the stored secrets that the secrets key does not open"},
          {"--check", &check, "Only read the configuration, and print each tenant's quota"}}});
  }
};

// The quotas are shown since most are defaults, worked out from the machine.
Result<ExitCode> Check(const Path& file, bool as_json) {
  const Config config = ASSAY_TRY(LiveConfig::Read(file));
  boost::json::array tenants;
  for (const Tenant& tenant : config.tenants) {
    const TeamQueue& queue = tenant.queues.at(tenant.home_cluster);
    tenants.push_back(
        {{"tenant", tenant.name},
         {"homeCluster", tenant.home_cluster},
         {"cohort", queue.cohort},
         {"cpuQuota", FormatCpu(queue.quotas[kCpu].value_or(Quota()).nominal)},
         {"memoryQuota", FormatMemory(queue.quotas[kMemory].value_or(Quota()).nominal)},
         {"shardCpu", FormatCpu(tenant.default_resources.milli_cpu)},
         {"shardMemory", FormatMemory(tenant.default_resources.memory_bytes)}});
  }
  PrintItems(
      tenants,
      {"tenant", "homeCluster", "cohort", "cpuQuota", "memoryQuota", "shardCpu", "shardMemory"},
      as_json);
  return ExitCode::kDone;
}

Result<ExitCode> StartServer(const ServeOptions& options) {
  const StoragePaths where = options.Paths();
  if (options.check) return Check(where.config_file, options.json);
  const auto announce = [&](const std::string& url, const std::optional<std::string>& first_token) {
    const Console out = Console::Out();
    if (options.json) {
      boost::json::object facts = {{"url", url}};
      SetIfNotEmpty(facts, "adminToken", first_token.value_or(""));
      PrintJson(facts);
    } else {
      out.Line("Assay is listening on " + url);
      if (first_token)
        out.Line(
            Format("The admin token is shown only now:\n  export ASSAY_SERVER={} ASSAY_TOKEN={}",
                   url, *first_token));
    }
    static_cast<void>(out.Flush());
  };
  ASSAY_TRY(Serve({.where = where,
                   .listen = options.listen.empty() ? "127.0.0.1:8080" : options.listen,
                   .admin_token = std::string(Trim(EnvironmentVariable("ASSAY_ADMIN_TOKEN"))),
                   .no_sandbox = options.no_sandbox,
                   .behind_proxy = options.behind_proxy,
                   .key_was_lost = options.key_was_lost,
                   .announce = announce}));
  return ExitCode::kDone;
}

}  // namespace

Commands ServeCommands() {
  return {MakeCommand("serve", "Start a server that many teams submit to",
                      {"",
                       "--config platform.yaml --listen 0.0.0.0:8443 --database "
                       "postgres://assay@db.internal/assay"},
                      StartServer)};
}

}  // namespace assay
