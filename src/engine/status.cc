#include "engine/status.h"

#include <algorithm>

namespace assay {

void AttemptSummary::Add(const TestResult& result) {
  const bool failed = result.outcome == Outcome::kFailed;
  const bool own_fault = result.reran || (failed && result.cause == Cause::kTest);
  const bool covered = result.blame && !result.blame->waiver.empty();
  last_ = result.outcome;
  reused_ = !result.reused_from.empty();
  failed_by_itself_ |= own_fault;
  unwaived_ |= own_fault && !covered;
  disturbed_ |= failed || result.after_interruption;
}

Status AttemptSummary::status() const {
  if (last_ == Outcome::kPassed) return Status::kPassed;
  if (failed_by_itself_) return waived() ? Status::kQuarantined : Status::kFailed;
  // A test that skips itself once its environment has failed has proved nothing.
  return last_ == Outcome::kSkipped && !disturbed_ ? Status::kSkipped : Status::kMissing;
}

void Count(Counts& counts, const AttemptSummary& standing, int sign) {
  constexpr std::array kCounters = {&Counts::passed, &Counts::failed, &Counts::skipped,
                                    &Counts::missing, &Counts::quarantined};
  counts.*kCounters.at(std::to_underlying(standing.status())) += sign;
  if (standing.reused()) counts.reused += sign;
  if (standing.flaky()) counts.flaky += sign;
  if (standing.flaky() && standing.waived()) counts.waived_flaky += sign;
}

Verdict Judge(const Evidence& evidence, bool fail_on_flaky) {
  const Counts& counts = evidence.counts;
  if (counts.failed > 0 || (fail_on_flaky && counts.flaky > counts.waived_flaky) ||
      std::ranges::count(evidence.suite_errors, Cause::kTest) > 0) {
    return Verdict::kFailed;
  }
  if (counts.missing > 0 || !evidence.listed || evidence.unaccounted_units > 0 ||
      !evidence.suite_errors.empty()) {
    return Verdict::kIncomplete;
  }
  return counts.passed + counts.quarantined == 0 ? Verdict::kEmpty : Verdict::kPassed;
}

}  // namespace assay
