#include "controller/submit.h"

#include "base/crypto.h"
#include "base/text.h"
#include "engine/planning.h"
#include "features/auth/rules/trust.h"
#include "features/git_access/rules/access.h"
#include "features/images/rules/policy.h"
#include "features/images/scan_store.h"
#include "features/lint/rules/declared_checks.h"
#include "features/notifications/enqueue.h"
#include "features/tracing/trace.h"
#include "scheduler/submission_rules.h"
#include "schema/serialize.h"

namespace assay {
namespace {

// The latest full run of the same command that measured its tests.
Result<std::optional<Run>> LastFullRun(Store& store, const Run& run) {
  constexpr int kRunsToLookAt = 10;
  auto earlier_runs = ASSAY_TRY(store.ListRuns(RunsOf(run.suite_id(), kRunsToLookAt)));
  for (Run& earlier : earlier_runs) {
    if (earlier.measured && earlier.suite.command == run.suite.command &&
        earlier.suite.list == run.suite.list) {
      return std::move(earlier);
    }
  }
  return std::nullopt;
}

// How many frameworks a partial run's command may go on to. One too many would let its later steps
// run, so a rerun goes by the run that it repeats, which had the same code.
Result<int> ExpectedStarts(Store& store, const Run& run) {
  const int usual = ASSAY_TRY(LastFullRun(store, run)).value_or(Run()).starts;
  const Result<Run> first = store.GetRun(run.rerun_of);
  return first && !first->partial ? first->starts : usual;
}

// Without a record to go by, one shard lists the tests and the plan says how many more to start.
Result<int> InitialShards(Store& store, const RunInputs& inputs) {
  const Run& run = inputs.run;
  if (run.suite.report == ReportKind::kNone) return 1;
  if (run.suite.shards) return *run.suite.shards;
  if (run.partial || inputs.most_workers) return 1;
  if (run.suite.reuse.enabled || (run.change && !run.change->observe)) return run.suite.min_shards;
  const std::optional<Run> earlier = ASSAY_TRY(LastFullRun(store, run));
  if (!earlier || !earlier->measured) return run.suite.min_shards;
  return std::max(run.suite.min_shards, ChooseShardCount(*earlier->measured, inputs.most_shards));
}

Result<std::optional<Submitted>> FindEarlier(Store& store, const std::string& tenant,
                                             const IdempotencyRecord& receipt) {
  if (receipt.key.empty()) return std::nullopt;
  const auto earlier = ASSAY_TRY(store.FindIdempotencyRecord(tenant, receipt.key));
  if (!earlier) return std::nullopt;
  if (earlier->fingerprint != receipt.fingerprint) {
    return Fail(ErrorCode::kConflict,
                "the idempotency key '{}' belongs to run {}, which had other code or settings; use "
                "a new key",
                receipt.key, earlier->run_id);
  }
  return Submitted{.run = ASSAY_TRY(store.GetRun(earlier->run_id)), .repeated = true};
}

std::unexpected<Error> NoBundle(const FileName& bundle) {
  return Invalid(
      "{0} has no bundle {1} that you may use; upload it first, with PUT /v1/bundles/{1}",
      bundle.tenant, bundle.name);
}

// A trusted submitter's release has room of its own, so that no flood of other runs keeps it out.
std::int64_t MostUnfinished(const Config& config, const Run& run) {
  const bool is_release = run.urgency == Urgency::kRelease && May(Privilege::kFullPriority, run);
  return config.limits.unfinished_runs * std::int64_t{is_release ? 2 : 1};
}

Result<> CheckImages(Store& store, const Config& config, const Run& run, TimePoint now) {
  std::vector<std::string> images = {run.suite.image};
  for (const Service& service : run.suite.services) images.push_back(service.image);
  std::erase(images, "");
  for (const std::string& image : images) {
    const auto scans = ASSAY_TRY(ScanStore(store.database()).Of(run.tenant, DigestOf(image)));
    ASSAY_TRY(CheckImage(config.image_policy, image, scans, now));
  }
  return {};
}

// Or waiting would erase a red run. Its age counts from its end, which may be days away.
Result<> SpareFromRetention(Store& store, const Config& config, const Run& run) {
  if (run.candidate.subject.empty()) return {};
  // Any of the tenant's policies may name this repository's suites.
  const Tenant& tenant = *config.FindTenant(run.tenant);
  std::optional<std::int64_t> age = tenant.RulesFor(run.origin.repository).policy.max_age_seconds;
  const auto heed = [&](const Policy& policy) {
    if (!age || policy.suites.empty()) return;
    age = policy.max_age_seconds ? std::max(age, policy.max_age_seconds) : std::nullopt;
  };
  heed(tenant.rules.policy);
  for (const auto& [name, rules] : tenant.repositories) heed(rules.policy);
  return store.KeepUntil(run.id, age ? run.submitted + config.limits.queue_timeout +
                                           run.suite.timeout + std::chrono::seconds(*age)
                                     : TimePoint::max());
}

Result<> CancelSuperseded(Store& store, const Run& run) {
  if (run.origin.pull_request == 0) return {};
  const auto others = ASSAY_TRY(store.ListRuns({.tenant = run.tenant,
                                                .suite = run.suite.name,
                                                .unfinished_only = true,
                                                .pull_request = run.origin.pull_request}));
  for (const Run& other : others) {
    if (!Supersedes(run, other)) continue;
    ASSAY_TRY(store.RequestCancel(
        other.id, Format("a new push to the pull request replaced it with {}", run.id)));
  }
  return {};
}

}  // namespace

Result<Submitted> Enqueue(Store& store, RunInputs inputs, const IdempotencyRecord& receipt,
                          RunLocks* locks) {
  Run& run = inputs.run;
  run.shards = ASSAY_TRY(InitialShards(store, inputs));
  if (run.partial || run.change) inputs.expected_starts = ASSAY_TRY(ExpectedStarts(store, run));
  // Ids are short to type, and grow once the short ones are taken.
  for (std::size_t bytes = 2;; ++bytes) {
    run.id = Format("{}-{}", run.suite.name, RandomHex(bytes));
    if (locks != nullptr && !ASSAY_TRY(locks->Acquire(run.id))) continue;
    if (ASSAY_TRY(store.CreateRun(run, Encode(inputs), receipt)))
      return Submitted{.run = std::move(run)};
    if (locks != nullptr) locks->Release(run.id);
    if (auto earlier = ASSAY_TRY(FindEarlier(store, run.tenant, receipt)))
      return std::move(*earlier);
  }
}

Result<RunInputs> ValidateSubmission(Store& store, const Config& config, const Vault& vault,
                                     const Submission& submission, TimePoint now) {
  RunInputs inputs = ASSAY_TRY(Resolve(config, submission, now));
  ASSAY_TRY(RefuseSpeltOutSecrets(submission, ASSAY_TRY(vault.OpenFor(store, config, inputs.run))));
  ASSAY_TRY(CheckImages(store, config, inputs.run, now));
  ASSAY_TRY(GitAccessFor(config, inputs.run));
  // A rerun's suite has its tenant's defaults in it, which are not its own habits.
  if (submission.rerun_of.empty())
    ASSAY_TRY(EnforceLintRules(submission.suite, *config.FindTenant(submission.tenant)));
  const FileName bundle{
      .tenant = submission.tenant, .kind = FileKind::kBundle, .name = submission.source.bundle};
  if (!bundle.name.empty() && !ASSAY_TRY(store.files().Touch(bundle, now))) return NoBundle(bundle);
  return inputs;
}

Result<> CheckMayUseBundle(Store& store, const FileName& bundle, const Authority& caller) {
  const bool may = bundle.name.empty() || May(Privilege::kOthersBundles, caller) ||
                   ASSAY_TRY(store.files().HasUploaded(bundle, caller.account));
  return may ? Result<>() : NoBundle(bundle);
}

Result<Submitted> SubmitToServer(Store& store, const Config& config, const Vault& vault,
                                 const Submission& submission, const Submitter& submitter,
                                 TimePoint now) {
  // A job that is run again has a new token, and perhaps a new pipeline.
  Submission asked = submission;
  asked.authority = {};
  asked.origin.pipeline = 0;
  IdempotencyRecord receipt{.key = submitter.idempotency_key,
                            .fingerprint = Sha256::Of(Encode(asked))};
  // An untrusted submitter must not take the key that a trusted one, or a job, is about to use.
  if (const Authority& by = submission.authority; !receipt.key.empty() && !by.granted)
    receipt.key += by.provenance == Provenance::kVerified ? " (job)" : " (untrusted)";
  // Asked first, so that a repeat gets its answer even if the rules have changed meanwhile.
  if (auto earlier = ASSAY_TRY(FindEarlier(store, submission.tenant, receipt))) {
    ASSAY_TRY(EnqueueForRepeatedSubmission(store, config, earlier->run.id,
                                           submission.origin.pipeline, now));
    return std::move(*earlier);
  }
  RunInputs inputs = ASSAY_TRY(ValidateSubmission(store, config, vault, submission, now));
  if (ASSAY_TRY(store.CountUnfinished(submission.tenant)) >= MostUnfinished(config, inputs.run)) {
    return Fail(ErrorCode::kTooMany,
                "{} has {} that have not ended, which is the limit; wait or cancel some",
                submission.tenant, Plural(config.limits.unfinished_runs, "run"));
  }
  inputs.run.on_server = inputs.run.unplaced = true;
  inputs.run.submitted_by = submitter.name;
  inputs.run.trace = JoinTrace(submitter.traceparent);
  Submitted submitted;
  ASSAY_TRY(store.Transaction([&]() -> Result<> {
    submitted = ASSAY_TRY(Enqueue(store, std::move(inputs), receipt));
    if (submitted.repeated) return {};
    ASSAY_TRY(SpareFromRetention(store, config, submitted.run));
    ASSAY_TRY(EnqueueForSubmission(store, config, submitted.run.id, submission, submitter));
    return CancelSuperseded(store, submitted.run);
  }));
  return submitted;
}

}  // namespace assay
