#include "platform/abandoned_runs.h"

#include <algorithm>

namespace assay {
namespace {

constexpr std::string_view kOwnerDied = "the assay process that ran it ended before the run did";

// It is read again, since the owner may have finished it just before letting go.
Result<Run> Abandon(Store& store, const std::string& run_id, std::vector<ShardAttempt>& attempts) {
  Run run = ASSAY_TRY(store.GetRun(run_id));
  if (run.verdict) return run;
  attempts = ASSAY_TRY(store.GetAttempts(run_id));
  TimePoint last_seen = run.submitted;
  for (const ShardAttempt& attempt : attempts) {
    last_seen =
        std::max(last_seen, attempt.ended.value_or(attempt.listed.value_or(attempt.started)));
  }
  for (ShardAttempt& attempt : attempts) {
    if (attempt.ended) continue;
    attempt.ended = last_seen;
    attempt.cause = Cause::kPlatform;
    attempt.message = kOwnerDied;
  }
  run.ended = last_seen;
  run.verdict = Verdict::kIncomplete;
  run.waiting_for.clear();
  run.stopped_because = kOwnerDied;
  return run;
}

}  // namespace

Result<Run> AsItStands(DataFolder& data, Run stored) {
  if (stored.verdict || data.locks.HasOwner(stored.id)) return stored;
  std::vector<ShardAttempt> unused;
  return Abandon(*data.store, stored.id, unused);
}

Result<> EndAbandonedRuns(DataFolder& data) {
  const auto unfinished = ASSAY_TRY(data.store->ListRuns({.unfinished_only = true}));
  for (const Run& stored : unfinished) {
    if (data.locks.HasOwner(stored.id) || !ASSAY_TRY(data.locks.Acquire(stored.id))) continue;
    RunChanges changes;
    const Run run = ASSAY_TRY(Abandon(*data.store, stored.id, changes.attempts));
    if (run.stopped_because == kOwnerDied) {
      // kInvalid: another process has just done the same.
      const Result<> stored_now = data.store->Commit(run, changes);
      if (!stored_now && stored_now.error().code != ErrorCode::kInvalid) return stored_now;
    }
    data.locks.Release(stored.id);
  }
  return {};
}

}  // namespace assay
