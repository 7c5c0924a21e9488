#include "scheduler/submission_rules.h"

#include <algorithm>

#include "base/patterns.h"
#include "base/text.h"
#include "features/auth/rules/trust.h"
#include "features/selection/rules/choice.h"
#include "scheduler/run_admission.h"
#include "scheduler/run_placement.h"
#include "scheduler/shard_sizing.h"

namespace assay {
namespace {

// Returns the cluster that it is likeliest to get.
Result<const Cluster*> FitToTenant(Suite& suite, const Config& config, const Tenant& tenant,
                                   const std::string& environment) {
  if (suite.image.empty()) suite.image = tenant.default_image;
  Resources& resources = suite.resources;
  if (resources.milli_cpu == 0) resources.milli_cpu = tenant.default_resources.milli_cpu;
  if (resources.memory_bytes == 0) resources.memory_bytes = tenant.default_resources.memory_bytes;
  if (std::max(suite.shards.value_or(1), suite.min_shards) > tenant.max_shards) {
    return Invalid("{} may run {} at most; lower shards", tenant.name,
                   Plural(tenant.max_shards, "shard"));
  }
  return ASSAY_TRY(PossibleClusters(config, tenant, suite, environment)).front();
}

int MostShards(const Suite& suite, const Config& config, const Tenant& tenant,
               const Cluster& cluster) {
  const Resources shard = WithServices(suite);
  return std::min({tenant.max_shards, MostUsefulShards(shard, cluster.capacity),
                   MostUsefulShards(shard, Ceiling(config, tenant, cluster.name))});
}

Result<> CheckDataOrigins(const Suite& suite, const Config& config) {
  if (!config.data_origins) return {};
  for (const DataFile& file : suite.data) {
    const auto holds_it = [&](const std::string& origin) {
      return file.url.starts_with(origin + "/");
    };
    const bool climbs = file.url.contains("/..") || Lowercase(file.url).contains("%2e");
    if (!climbs && std::ranges::any_of(*config.data_origins, holds_it)) continue;
    return Invalid("the data {} is not from an allowed origin: {}", file.name,
                   config.data_origins->empty()
                       ? "an operator grants one in platform.yaml, under `dataOrigins`"
                       : Join(*config.data_origins, ", "));
  }
  return {};
}

Result<> TakeEnvironment(Run& run, const Config& config) {
  if (run.environment.empty()) return {};
  const TargetEnvironment* environment = config.FindEnvironment(run.environment);
  if (environment == nullptr || !MayUse(*environment, run.tenant)) {
    std::vector<std::string> names;
    for (const TargetEnvironment& other : config.environments) {
      if (MayUse(other, run.tenant)) names.push_back(other.name);
    }
    return Invalid("{} has no environment '{}'; {}", run.tenant, run.environment,
                   names.empty() ? "an operator grants one in platform.yaml, by its `tenants`"
                                 : "it may use " + Join(names, ", "));
  }
  for (const std::string& lock : environment->locks) {
    if (std::ranges::count(run.suite.locks, lock) == 0) run.suite.locks.push_back(lock);
  }
  return {};
}

// A run that is no evidence for its subject says so, and one that would skip tests for want of its
// secrets does not start.
Result<> ActOnDistrust(Run& run, const Config& config, const std::string& distrust) {
  const bool lacks_secrets = !SecretsOf(config, run).empty();
  if (run.candidate.subject.empty()) {
    if (lacks_secrets) run.notes.push_back("its secrets are withheld: " + distrust);
    return {};
  }
  if (lacks_secrets) {
    return Fail(ErrorCode::kForbidden,
                "suite {} is for a release, and its secrets would be withheld: {}", run.suite.name,
                distrust);
  }
  run.notes.push_back("it counts for no certificate: " + distrust);
  return {};
}

Result<> CheckPrivileges(const Run& run) {
  if (!run.candidate.subject.empty())
    ASSAY_TRY(Require(Privilege::kSubject, run.authority, "name a release's subject"));
  if (run.suite.locks.empty()) return {};
  return Require(
      Privilege::kLocks, run.authority,
      Format("hold the lock {}, which suite {} needs", run.suite.locks.front(), run.suite.name));
}

// Evidence must be fresh, and a run that was asked to repeat tests must really run them.
void LimitReuse(Run& run) {
  const bool is_evidence = run.urgency != Urgency::kPremerge || !run.candidate.release.empty() ||
                           !run.candidate.subject.empty();
  bool& enabled = run.suite.reuse.enabled;
  if (enabled && is_evidence)
    run.notes.emplace_back("nothing is reused, since release and nightly runs run every test");
  enabled &= !is_evidence && !run.partial && run.repeats == 0 && run.rerun_of.empty();
}

}  // namespace

bool MayUse(const TargetEnvironment& environment, const std::string& tenant) {
  return MatchesAnyPattern(environment.tenants, tenant);
}

Result<RunInputs> Resolve(const Config& config, Submission submission, TimePoint now) {
  const Tenant* tenant = config.FindTenant(submission.tenant);
  if (tenant == nullptr) return Invalid("there is no tenant '{}'", submission.tenant);
  const Result<const Cluster*> cluster =
      FitToTenant(submission.suite, config, *tenant, submission.environment);
  if (!cluster) return Invalid("suite {}: {}", submission.suite.name, cluster.error().message);
  if (!submission.candidate.release.empty() && submission.candidate.subject.empty())
    return Invalid("a release needs its subject, the artifact's digest as sha256:HEX");
  // Or a test could be run until it passed.
  if (submission.repeats > 0 && (!submission.selection || !submission.candidate.subject.empty()))
    return Invalid("only chosen tests can be repeated, and not for a release");
  if (submission.change && submission.selection)
    return Invalid("tests are chosen either by name or by a change, not both");
  if (submission.change && submission.change->paths.size() > kMaxChangedPaths)
    submission.change->paths.resize(kMaxChangedPaths + 1);
  ASSAY_TRY(CheckDataOrigins(submission.suite, config));
  // A schedule that 0.1.0 stored has none.
  if (submission.authority.provenance == Provenance::kUnrecorded)
    submission.authority.provenance = Provenance::kClaimed;
  const int most_shards = MostShards(submission.suite, config, *tenant, **cluster);
  const std::optional<std::string> distrust =
      WhyUntrusted(submission, tenant->RulesFor(submission.origin.repository));
  Run run{{.tenant = tenant->name,
           .urgency = submission.urgency,
           .suite = std::move(submission.suite),
           .folder = std::move(submission.folder),
           .source = std::move(submission.source),
           .origin = std::move(submission.origin),
           .candidate = std::move(submission.candidate),
           .environment = std::move(submission.environment),
           .labels = std::move(submission.labels),
           .authority = std::move(submission.authority),
           .trusted = !distrust,
           .schedule = std::move(submission.schedule),
           .rerun_of = std::move(submission.rerun_of),
           .repeats = submission.repeats,
           .submitted = now},
          {.cluster = (*cluster)->name,
           .partial = submission.selection.has_value(),
           .change = std::move(submission.change)}};
  LimitReuse(run);
  ASSAY_TRY(TakeEnvironment(run, config));
  ASSAY_TRY(CheckPrivileges(run));
  if (distrust) ASSAY_TRY(ActOnDistrust(run, config, *distrust));
  return RunInputs{.run = std::move(run),
                   .selection = std::move(submission.selection),
                   .most_shards = most_shards};
}

std::vector<SecretReference> SecretsOf(const Config& config, const Run& run) {
  const TargetEnvironment* environment = config.FindEnvironment(run.environment);
  std::vector<SecretReference> secrets;
  if (environment != nullptr) secrets = environment->secrets;
  for (const std::string& name : run.suite.secrets) {
    if (std::ranges::count(secrets, name, &SecretReference::name) == 0)
      secrets.push_back({.name = name});
  }
  return secrets;
}

bool Supersedes(const Run& newer, const Run& older) {
  const auto target = [](const Run& run) {
    return std::tuple(run.suite_id(), run.origin.pull_request, run.environment);
  };
  const auto code = [](const Run& run) {
    return run.origin.commit.empty() ? run.source.bundle + run.source.git_ref : run.origin.commit;
  };
  const bool may_cancel =
      May(Privilege::kOthersRuns, newer) || newer.authority.account == older.authority.account;
  return may_cancel && !newer.origin.uncommitted && newer.origin.pull_request != 0 &&
         newer.rerun_of.empty() && older.urgency != Urgency::kRelease &&
         target(newer) == target(older) && code(newer) != code(older);
}

}  // namespace assay
