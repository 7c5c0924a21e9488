#include "platform/platform.h"

#include <algorithm>

#include "base/text.h"
#include "control/admission.h"
#include "control/planning.h"
#include "platform/abandoned_runs.h"

namespace assay {
namespace {

// A runner gets this long beyond its tests' grace period before it is killed.
constexpr Duration kTimeToReport = 5s;

// Without a record to go by, one shard lists the tests and the plan says how many more to start.
Result<int> InitialShards(Store& store, const Run& run, int most) {
  if (run.suite.report == ReportKind::kNone) return 1;
  if (run.suite.shards) return *run.suite.shards;
  if (run.partial) return 1;
  constexpr int kRunsToLookAt = 10;
  const auto earlier_runs =
      ASSAY_TRY(store.ListRuns({.suite = run.suite.name, .limit = kRunsToLookAt}));
  for (const Run& earlier : earlier_runs) {
    if (earlier.measured && earlier.tenant == run.tenant &&
        earlier.suite.command == run.suite.command && earlier.suite.list == run.suite.list) {
      return ChooseShardCount(*earlier.measured, most);
    }
  }
  return 1;
}

}  // namespace

Platform::Platform(DataFolder& data, Executor& executor, const Clock& clock, RunObserver observer)
    : data_(data), executor_(executor), clock_(clock), observer_(std::move(observer)) {}

Result<> Platform::Check(const Submission& submission) const {
  const auto feasible =
      CheckFeasible(ShardRequest(submission.suite.resources), executor_.Capacity());
  if (feasible) return {};
  return Invalid("suite {}: {}", submission.suite.name, feasible.error().message);
}

Result<std::string> Platform::Submit(Submission submission) {
  ASSAY_TRY(Check(submission));
  ASSAY_TRY(EndAbandonedRuns(data_));
  Run run{.tenant = std::move(submission.tenant),
          .urgency = submission.urgency,
          .suite = std::move(submission.suite),
          .folder = std::move(submission.folder),
          .rerun_of = std::move(submission.rerun_of),
          .partial = submission.selection.has_value(),
          .submitted = clock_.Now()};
  if (!run.suite.image.empty()) {
    run.notes.emplace_back(
        "`image` is for Kubernetes; these tests ran on this machine, outside it");
  }
  const int most_shards = MostUsefulShards(run.suite.resources, executor_.Capacity());
  run.shards = ASSAY_TRY(InitialShards(*data_.store, run, most_shards));
  History history = ASSAY_TRY(data_.store->GetHistory(run.tenant, run.suite.name));

  // Ids are short to type, and grow once the short ones are taken. The lock comes first, so that
  // nobody sees the run without an owner.
  for (std::size_t bytes = 2;; ++bytes) {
    run.id = Format("{}-{}", run.suite.name, RandomHex(bytes));
    if (!ASSAY_TRY(data_.locks.Acquire(run.id))) continue;
    if (ASSAY_TRY(data_.store->CreateRun(run))) break;
    data_.locks.Release(run.id);
  }
  runs_.push_back(std::make_unique<RunState>(RunInputs{.run = run,
                                                       .history = std::move(history),
                                                       .selection = std::move(submission.selection),
                                                       .most_shards = most_shards}));
  return run.id;
}

void Platform::CancelAll() {
  for (const auto& run : runs_) {
    if (!run->run().verdict) run->Cancel();
  }
}

Result<Platform::Lease*> Platform::Renew(const std::string& token) {
  ASSAY_TRY(health_);
  const auto lease = leases_.find(token);
  if (lease == leases_.end()) return Fail(ErrorCode::kLeaseLost, "this token holds no lease");
  lease->second.renewed = clock_.Now();
  return &lease->second;
}

Result<Claim> Platform::ClaimShard(const std::string& token) {
  const Lease* lease = ASSAY_TRY(Renew(token));
  return lease->run->ClaimFor(lease->attempt, clock_.Now());
}

Result<ListingReply> Platform::List(const std::string& token, const Listing& listing) {
  const Lease* lease = ASSAY_TRY(Renew(token));
  auto reply = lease->run->List(lease->attempt, listing, clock_.Now());
  ASSAY_TRY(Persist(*lease->run));
  ASSAY_TRY(KeepFirstFailure(StartShards(*lease->run)));
  return reply;
}

Result<Batch> Platform::Ingest(const std::string& token, Report report) {
  const Lease* lease = ASSAY_TRY(Renew(token));
  RunState& run = *lease->run;
  const bool repeat = run.IsRepeat(lease->attempt, report);
  const std::string log = std::move(report.log);
  report.log = {};
  Batch batch = ASSAY_TRY(run.Apply(lease->attempt, std::move(report), clock_.Now()));
  if (!repeat && !log.empty()) {
    ASSAY_TRY(
        KeepFirstFailure(data_.blobs->Append(ShardLogKey(run.run().id, lease->attempt), log)));
  }
  ASSAY_TRY(Persist(run));
  return batch;
}

Result<> Platform::Reconcile() {
  ASSAY_TRY(health_);
  ReconcileLeases();
  for (const auto& run : runs_) ASSAY_TRY(KeepFirstFailure(ReconcileRun(*run)));
  std::erase_if(runs_, [this](const auto& run) {
    const auto is_its = [&](const auto& lease) { return lease.second.run == run.get(); };
    if (!run->run().verdict || std::ranges::any_of(leases_, is_its)) return false;
    data_.locks.Release(run->run().id);
    return true;
  });
  return {};
}

void Platform::ReconcileLeases() {
  const TimePoint now = clock_.Now();
  for (const RunnerExit& exit : executor_.Poll()) {
    const auto lease = leases_.extract(exit.lease_token);
    lease.mapped().run->End(lease.mapped().attempt,
                            {.ending = Ending::kLost, .message = "the runner " + exit.description},
                            now);
  }
  for (auto& [token, lease] : leases_) {
    if (now - lease.renewed > kLeaseLength) {
      lease.run->End(lease.attempt,
                     {.ending = Ending::kLost,
                      .message = Format("the runner was silent for {}, and lost its lease",
                                        FormatDuration(kLeaseLength))},
                     now);
      executor_.Kill(token);
    } else if (lease.asked_to_stop) {
      if (now - *lease.asked_to_stop > kGracePeriod + kTimeToReport) executor_.Kill(token);
    } else if (lease.run->stopping() && now < lease.run->deadline()) {
      // Past the deadline each runner stops by itself, and names the test that was running.
      lease.asked_to_stop = now;
      executor_.Stop(token);
    } else if (now - kGracePeriod - kTimeToReport > lease.run->deadline()) {
      executor_.Kill(token);
    }
  }
}

Result<> Platform::ReconcileRun(RunState& run) {
  if (run.run().verdict) return {};
  if (ASSAY_TRY(data_.store->CancelRequested(run.run().id))) run.Cancel();
  if (run.deadline() && clock_.Now() >= run.deadline()) run.Stop(TimeoutMessage(run.run().suite));
  // Ended attempts free their capacity before new ones ask for it.
  ASSAY_TRY(Persist(run));
  ASSAY_TRY(StartShards(run));
  run.ConcludeIfOver(clock_.Now());
  return Persist(run);
}

Result<> Platform::StartShards(RunState& run) {
  while (auto attempt = run.NextAttempt(clock_.Now())) {
    const auto reason =
        ASSAY_TRY(data_.store->Admit(run.run(), *attempt, [&](const Resources& used) {
          return ReasonToWait(attempt->reserved, used, executor_.Capacity());
        }));
    if (reason) {
      run.SetWaitingFor(*reason);
      // The capacity may be held by a command that has been killed.
      return EndAbandonedRuns(data_);
    }
    const std::string token = RandomHex(16);
    const auto node = executor_.Start(run.run(), token);
    attempt->node = node.value_or("");
    run.Start(*attempt);
    if (node) {
      leases_[token] = {.run = &run, .attempt = attempt->number, .renewed = clock_.Now()};
    } else {
      run.End(attempt->number, {.ending = Ending::kLost, .message = node.error().message},
              clock_.Now());
      ASSAY_TRY(Persist(run));
    }
  }
  run.SetWaitingFor("");
  return {};
}

Result<> Platform::Persist(RunState& run) {
  const std::optional<RunChanges> changes = run.TakeChanges();
  if (!changes) return {};
  ASSAY_TRY(KeepFirstFailure(data_.store->Commit(run.run(), *changes)));
  observer_(run.run(), *changes);
  return {};
}

Result<> Platform::KeepFirstFailure(Result<> outcome) {
  if (health_ && !outcome) {
    health_ = Fail(ErrorCode::kUnavailable, "{}", outcome.error().message);
  }
  return health_;
}

std::vector<const RunState*> Platform::LiveRuns() const {
  std::vector<const RunState*> live;
  for (const auto& run : runs_) {
    if (!run->run().verdict) live.push_back(run.get());
  }
  return live;
}

}  // namespace assay
