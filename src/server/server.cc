#include "server/server.h"

#include <sys/resource.h>

#include <csignal>

#include "base/process.h"
#include "execution/local/machine.h"
#include "model/feedback.h"
#include "net/http_server.h"
#include "platform/tokens.h"
#include "platform/trust/audit.h"
#include "server/api.h"
#include "server/housekeeping.h"
#include "server/log.h"

namespace assay {
namespace {

// Each stream holds a descriptor, and the usual soft limit is 1,024.
void AllowManyConnections() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = std::max(limit.rlim_cur, std::min<rlim_t>(limit.rlim_max, 65536));
  setrlimit(RLIMIT_NOFILE, &limit);
}

// They may lie in a folder that shards can otherwise read, such as /opt.
std::vector<std::string> OwnFiles(const Whereabouts& where, const Config& config) {
  std::vector<std::string> files = {where.data, config.blob_folder, config.secrets_key_file,
                                    config.certificate_key_file};
  if (!where.config_file.empty()) files.push_back(absolute(where.config_file));
  for (const TargetEnvironment& environment : config.environments) {
    for (const SecretReference& secret : environment.secrets) files.push_back(secret.file);
  }
  for (const Cluster& cluster : config.clusters) {
    if (cluster.kubernetes) files.push_back(cluster.kubernetes->kubeconfig);
  }
  if (config.feedback) std::ranges::move(config.feedback->SecretFiles(), std::back_inserter(files));
  std::erase(files, "");
  return files;
}

// What is opened once, at the start.
std::string FixedSettings(const Config& config) {
  const S3Settings s3 = config.s3.value_or(S3Settings());
  return Format("{}\n{}\n{}\n{}\n{}\n{}\n{}", config.certificate_file.empty(),
                config.secrets_key_file, config.blob_folder, s3.endpoint, s3.bucket, s3.prefix,
                s3.region);
}

class Configurator {
 public:
  Configurator(const ServerSettings& settings, Path runner, LiveConfig& config,
               HttpServer& listener, Metrics& metrics, std::string database)
      : settings_(settings),
        runner_(std::move(runner)),
        config_(config),
        listener_(listener),
        metrics_(metrics),
        database_(std::move(database)) {}

  Result<> Load() {
    Result<> loaded = config_.Load([this](Config& next) { return Apply(next); });
    metrics_.SetReloadFailed(!loaded);
    return loaded;
  }

  void Reload() {
    if (const Result<> loaded = Load()) {
      Log(Level::kInfo, "configuration reloaded");
    } else {
      Log(Level::kError, "configuration refused, and the last one stays in force",
          {{"error", loaded.error().message}});
    }
  }

 private:
  // No quota or policy comes into force unless that is on record.
  [[nodiscard]] Result<> AuditTenants(const Config& next) const {
    const Author author{.name = "platform.yaml",
                        .now = SystemClock().Now(),
                        .reason = config_.Get() ? "it was read again" : "the server started"};
    const auto store = ASSAY_TRY(Store::Open(database_));
    return store->Transaction([&]() -> Result<> {
      for (const Tenant& tenant : next.tenants)
        ASSAY_TRY(AuditSettings(*store, tenant, true, author));
      return {};
    });
  }

  Result<> Apply(Config& next) {
    if (const auto last = config_.Get(); last && FixedSettings(*last) != FixedSettings(next)) {
      return Invalid(
          "a change of blobs or secretsKeyFile, or turning tls on or off, needs a restart");
    }
    next.sandbox.enabled &= !settings_.no_sandbox;
    next.sandbox.hidden = OwnFiles(settings_.where, next);
    bool runs_tests_here = false;
    for (const Cluster& cluster : next.clusters) {
      runs_tests_here |= !cluster.kubernetes;
      if (!cluster.kubernetes) continue;
      if (const auto access = kube::ReadAccess(*cluster.kubernetes); !access)
        return Invalid("the cluster {}: {}", cluster.name, access.error().message);
    }
    if (runs_tests_here && next.sandbox.enabled)
      ASSAY_TRY(SandboxExecutor::Check(runner_, next.sandbox));
    if (!next.certificate_file.empty())
      ASSAY_TRY(listener_.UseTls(next.certificate_file, next.certificate_key_file));
    if (runs_tests_here && !next.sandbox.enabled)
      Log(Level::kWarning, "no sandbox: tests can read whatever this server can");
    ASSAY_TRY(AuditTenants(next));
    metrics_.Expect(next);
    return {};
  }

  const ServerSettings& settings_;
  Path runner_;
  LiveConfig& config_;
  HttpServer& listener_;
  Metrics& metrics_;
  std::string database_;
};

}  // namespace

Result<> Serve(const ServerSettings& settings) {
  AllowManyConnections();
  const Path runner = ASSAY_TRY(FindRunner());
  const SystemClock clock;
  EventLoop loop;
  Metrics metrics;
  LiveConfig config(settings.where.config_file);
  RequestHandler handler;
  const auto listener = ASSAY_TRY(HttpServer::OnPort(
      loop, settings.listen,
      [&handler](const Request& head, auto proceed) { handler(head, std::move(proceed)); }));

  Installation installation = ASSAY_TRY(
      Installation::Open(settings.where, ASSAY_TRY(LiveConfig::Read(settings.where.config_file))));
  Configurator configurator(settings, runner, config, *listener, metrics, installation.database);
  ASSAY_TRY(configurator.Load());
  const Vault vault(ASSAY_TRY(SecretsKey(settings.where, *config.Get())));
  const auto first_token =
      ASSAY_TRY(EnsureFirstToken(*installation.store, settings.admin_token, clock.Now()));
  installation.store.reset();

  Storage storage(installation.database, *installation.blobs, installation.spool);
  const Services services{.loop = loop,
                          .clock = clock,
                          .config = config,
                          .storage = storage,
                          .vault = vault,
                          .metrics = metrics};
  Leader leader(services, runner, settings.where.data / "work");
  Api api(services, leader);
  const Housekeeping housekeeping(services, leader);
  handler = api.Handler();

  loop.OnSignal(SIGHUP, [&] { configurator.Reload(); });
  loop.Every(500ms, [&] {
    if (config.Changed()) configurator.Reload();
  });
  for (const int signal : {SIGTERM, SIGINT}) loop.OnSignal(signal, [&] { loop.Stop(); });
  settings.announce(listener->url(), first_token);
  loop.Run();
  Log(Level::kInfo, "stopping");
  storage.Close();
  return {};
}

}  // namespace assay
