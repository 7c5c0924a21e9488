// The part of RunState that stops a run, and gives it its verdict.

#include <algorithm>

#include "base/text.h"
#include "platform/run/run_state.h"

namespace assay {

void RunState::StopIfFailingFast() {
  if (stop_after_failures_ == 0) return;
  std::int64_t failures = std::ranges::count(run_.errors, Cause::kTest, &SuiteError::cause);
  if (work_) failures += work_->ledger.final_failures();
  if (run_.suite.fail_on_flaky) failures += run_.counts.flaky - run_.counts.waived_flaky;
  if (failures >= stop_after_failures_) {
    Halt(Format("fail-fast stopped the run after {}", Plural(failures, "failure")));
  }
}

void RunState::Halt(std::string reason) {
  if (stopping()) return;
  run_.stopped_because = std::move(reason);
  changed_ = true;
}

void RunState::Stop(std::string reason, TimePoint now) {
  if (stopping()) return;
  Record({.event = JournalEvent::kStopped, .time = now, .text = reason});
  Halt(std::move(reason));
}

void RunState::Cancel(std::string reason, TimePoint now) {
  if (run_.verdict || std::exchange(cancelled_, true)) return;
  Record({.event = JournalEvent::kCancelled, .time = now, .text = reason});
  Halt(std::move(reason));
}

void RunState::ConcludeIfOver(TimePoint now) {
  if (run_.verdict || live_attempts_ > 0 || ShardsWanted() > 0) return;

  Evidence evidence{.counts = run_.counts,
                    .listed = work_ != nullptr,
                    .unaccounted_units = work_ ? work_->ledger.unaccounted_units() : 0};
  if (work_ && work_->ledger.OwesRepeats()) ++evidence.unaccounted_units;
  // Where no missing test shows why the run is incomplete, a suite error does.
  const bool unexplained = (!evidence.listed || evidence.unaccounted_units > 0) &&
                           run_.counts.missing == 0 && run_.errors.empty() && !cancelled_;
  const auto failed =
      std::ranges::find_if(attempts_.rbegin(), attempts_.rend(),
                           [](const Attempt& one) { return one.record.cause.has_value(); });
  if (unexplained && failed != attempts_.rend()) {
    AddError({.cause = failed->record.cause.value_or(Cause::kPlatform),
              .message = failed->record.message});
  }
  for (const SuiteError& error : run_.errors) evidence.suite_errors.push_back(error.cause);
  run_.verdict = cancelled_ ? Verdict::kCancelled : Judge(evidence, run_.suite.fail_on_flaky);
  run_.complete = !cancelled_ && evidence.listed && evidence.unaccounted_units == 0 &&
                  run_.counts.missing == 0 && run_.errors.empty();
  run_.ended = now;
  SetWaiting("", 0);
  if (work_) Measure(*work_);
  ReportMisses();
  changed_ = true;
}

void RunState::Measure(const Work& work) {
  if (work.plan.dispatch == Dispatch::kStatic) return;
  Workload workload{.start_up = start_up_};
  std::vector<Duration> by_group(work.plan.units.size());
  for (UnitIndex index = 0; index < work.plan.units.size(); ++index) {
    const PlannedUnit& unit = work.plan.units[index];
    const std::optional<Duration> measured = work.ledger.Measured(index);
    if (!measured) continue;
    workload.total += *measured;
    workload.longest = std::max(workload.longest, by_group[unit.group] += *measured);
    if (unit.occurrence > 1) continue;
    auto earlier = history_.extract(unit.id);
    changes_.timings.push_back(
        {.unit = unit.id,
         .samples = WithSample(earlier ? std::move(earlier.mapped()) : std::vector<Duration>(),
                               *measured)});
  }
  if (!run_.partial && run_.counts.missing == 0) run_.measured = workload;
}

void RunState::ReportMisses() {
  if (misses_ && run_.change && run_.change->outcome)
    run_.notes.push_back(misses_->Conclude(*run_.change->outcome));
}

}  // namespace assay
