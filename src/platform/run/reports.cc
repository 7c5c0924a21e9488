// The part of RunState that takes a runner's reports, and answers them with work.

#include <algorithm>

#include "base/text.h"
#include "platform/run/run_state.h"

namespace assay {

Result<Batch> RunState::Apply(int number, Report report, TimePoint now) {
  Attempt& attempt = attempts_[number - 1];
  if (report.sequence <= attempt.last_sequence) {
    return report.sequence == attempt.last_sequence ? attempt.last_reply : Batch();
  }
  ASSAY_TRY(CheckLive(number));
  if (report.sequence != attempt.last_sequence + 1 && !attempt.may_skip_ahead) {
    return Invalid("report {} came before report {}", report.sequence, attempt.last_sequence + 1);
  }
  attempt.last_sequence = report.sequence;
  attempt.last_reply = {};
  if (IsRenewal(report)) return Batch();
  attempt.may_skip_ahead = false;

  KeepLog(attempt, std::move(report.log));
  if (!resuming_) {
    for (Observation& observation : report.observations) Waive(observation, now);
  }
  if (run_.on_server && run_.source_digest.empty() && !work_)
    run_.source_digest = Clip(report.source_digest, 100);
  for (const auto& filter : report.filters) {
    if (run_.filters.size() < kMaxSuiteErrors)
      run_.filters.emplace(Clip(filter.first, 100), Clip(filter.second, kMaxMessageBytes));
  }
  JournalEntry entry{.event = JournalEvent::kReported,
                     .time = now,
                     .attempt = number,
                     .report = ForTheJournal(report),
                     .log_bytes = attempt.log_bytes};
  if (report.setup) attempt.record.setup = *report.setup;
  for (std::string& note : report.notes) AddNote(std::move(note));
  for (SuiteError& error : report.errors) AddError(std::move(error));
  if (work_) Ingest(attempt, report, *work_);
  if (!run_.first_result && !changes_.results.empty()) {
    run_.first_result = now;
    changes_.first_result = true;
  }
  StopIfFailingFast();

  const bool may_work = work_ && attempt.record.listed && !attempt.listed_other_tests &&
                        !attempt.record.preempted && !stopping();
  if (report.wants_work && may_work) attempt.last_reply = HandOut(attempt, *work_, now);
  if (report.finish) {
    const Resources& used = report.finish->used;
    run_.used = {.milli_cpu = std::max(run_.used.milli_cpu, used.milli_cpu),
                 .memory_bytes = std::max(run_.used.memory_bytes, used.memory_bytes)};
    Close(attempt, *report.finish, now);
  }
  entry.handed = Fingerprint(attempt.last_reply);
  Record(entry);
  return attempt.last_reply;
}

void RunState::KeepLog(Attempt& attempt, std::string text) {
  // A runner keeps to the cap by itself. This is for test code that borrows its token.
  if (text.empty() || std::cmp_greater(attempt.log_bytes, 2 * kMaxShardLogBytes)) return;
  const std::int64_t offset =
      std::exchange(attempt.log_bytes, attempt.log_bytes + std::ssize(text));
  changes_.logs.push_back(
      {.shard_attempt = attempt.record.number, .offset = offset, .text = std::move(text)});
}

void RunState::Ingest(Attempt& attempt, Report& report, Work& work) {
  const int shard = attempt.record.shard;
  for (Observation& observation : report.observations) {
    if (!work.dispatcher.Holds(shard, observation.unit)) continue;
    attempt.time_in_batch_tests += observation.duration;
    attempt.sent_unconfirmed |= observation.unconfirmed;
    const bool failed = observation.outcome == Outcome::kFailed;
    attempt.troubled |= failed;
    const std::string name = failed ? Clip(observation.test, kMaxMessageBytes) : "";
    if (!work.ledger.Record(std::move(observation), attempt.record) && failed) {
      AddNote(Format("{} was settled, then failed while it only ran along with a retry", name));
    }
  }
  for (const UnitIndex unit : report.accounted) {
    // Only a fixed shard can be accounted for with no result.
    const bool is_shard = work.plan.dispatch == Dispatch::kStatic;
    if (!work.dispatcher.Holds(shard, unit) || !(is_shard || work.ledger.HasResults(unit)))
      continue;
    Follow(work.ledger.Close(unit), shard, unit);
    attempt.progressed = true;
  }
  for (const UnitIndex unit : report.crashed) {
    if (unit < work.plan.units.size()) attempt.progressed |= work.dispatcher.NeverReplay(unit);
  }
  CollectResults(work);
}

void RunState::CollectResults(Work& work) {
  for (TestResult& result : work.ledger.TakeResults()) {
    if (misses_) misses_->See(result);
    changes_.results.push_back(std::move(result));
    changed_ = true;
  }
  run_.counts = work.ledger.counts();
}

Batch RunState::HandOut(Attempt& attempt, Work& work, TimePoint now) {
  // Until a batch has been timed, the listing is the best guide to what a process costs to start.
  const ShardAttempt& record = attempt.record;
  const Duration overhead = attempt.took_work
                                ? now - attempt.batch_started - attempt.time_in_batch_tests
                                : record.listed.value_or(now) - record.started - record.setup;
  Batch batch = work.dispatcher.Take(record.shard, overhead);
  for (const Step& step : batch.steps) {
    if (!step.replay) work.ledger.Inherit(step.unit, shards_[record.shard].false_starts);
  }
  attempt.asked = true;
  attempt.took_work |= !batch.steps.empty();
  attempt.batch_started = now;
  attempt.time_in_batch_tests = {};
  return batch;
}

void RunState::Follow(NextStep step, int shard, UnitIndex unit,
                      std::optional<std::uint32_t> limit) {
  if (step == NextStep::kRunAgain) {
    work_->dispatcher.Return(shard, unit, limit);
  } else {
    work_->dispatcher.Settle(shard, unit);
    estimate_done_ += work_->plan.units[unit].estimate;
  }
}

}  // namespace assay
