#include "engine/run_conclusion.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace assay {

// The suite's setting stops the run. The command's own stops its listing alone, and the framework
// then ends as it would without Assay.
void RunConclusion::StopIfFailingFast() {
  const auto reason = [](std::int64_t failures) {
    return Format("fail-fast stopped the run after {}", Plural(failures, "failure"));
  };
  std::int64_t all = std::ranges::count(run_.errors, Cause::kTest, &SuiteError::cause);
  std::int64_t limit = run_.suite.fail_fast ? 1 : 0;
  for (const auto& section : sections_) {
    const Counts& counts = section->ledger.counts();
    const std::int64_t own = section->ledger.final_failures() +
                             (run_.suite.fail_on_flaky ? counts.flaky - counts.waived_flaky : 0);
    all += own;
    const int own_limit = section->listing.stop_after_failures;
    if (!section->listing.closes && limit == 0) limit = own_limit;
    if (section->listing.closes && own_limit > 0 && own >= own_limit && !section->halted) {
      section->halted = true;
      failed_fast_ = reason(own);
    }
  }
  if (limit > 0 && all >= limit) book_.Halt(reason(all));
}

void RunConclusion::Cancel(std::string reason, TimePoint now) {
  if (run_.verdict || std::exchange(cancelled_, true)) return;
  book_.Record(journal::Cancelled{reason}, now);
  book_.Halt(std::move(reason));
}

// Where no missing test shows why the run is incomplete, a suite error does.
void RunConclusion::ExplainWhatIsLeft() {
  if (run_.counts.missing > 0 && !failed_fast_.empty()) book_.Halt(failed_fast_);
  if (cancelled_) return;
  const std::optional<std::set<UnitKey>>& unlisted = planner_.unlisted();
  if (unlisted && !unlisted->empty() && !sections_.empty() && run_.counts.failed == 0) {
    std::vector<std::string> absent;
    for (const UnitKey& key : *unlisted) absent.push_back(key.id);
    book_.AddError(
        {.cause = Cause::kEnvironment,
         .message = (run_.rerun_of.empty()
                         ? "the suite does not list these tests (a plain command needs `list`): "
                         : "tests to run again are no longer listed: ") +
                    Clip(JoinFirstFew(absent), kMaxMessageBytes)});
  }
  if (run_.counts.missing > 0 || !run_.errors.empty()) return;

  const ShardAttempt* failed = attempts_.LastFailed();
  const bool unclosed = starts_.NeedsClosing() && run_.counts.failed == 0;
  const std::vector<std::string> unfinished = sections_.UnfinishedUnits();
  if (!unfinished.empty() && run_.counts.failed == 0) {
    const bool is_explained = failed != nullptr;
    book_.AddError(
        {.cause = is_explained ? failed->cause.value_or(Cause::kPlatform) : Cause::kEnvironment,
         .message = Clip(Format("{} did not run to the end{}{}", JoinFirstFew(unfinished),
                                is_explained ? ": " : "", is_explained ? failed->message : ""),
                         kMaxMessageBytes)});
  } else if (failed != nullptr && (sections_.empty() || sections_.OwedUnits() > 0 || unclosed)) {
    book_.AddError({.cause = failed->cause.value_or(Cause::kPlatform), .message = failed->message});
  } else if (unclosed) {
    book_.AddError(
        {.cause = Cause::kPlatform,
         .message = "no runner finished the command, so its gates and later steps did not run"});
  }
}

void RunConclusion::Conclude(TimePoint now) {
  ExplainWhatIsLeft();
  // Work that was never handed out again is owed too, though its tests have results.
  const auto is_left = [](const auto& section) { return !section->dispatcher.Done(); };
  const bool cut_off =
      run_.starts > 0 && (starts_.NeedsClosing() || std::ranges::any_of(sections_, is_left));
  Evidence evidence{.counts = run_.counts,
                    .listed = !sections_.empty(),
                    .unaccounted_units = sections_.OwedUnits() + (cut_off ? 1 : 0)};
  for (const SuiteError& error : run_.errors) evidence.suite_errors.push_back(error.cause);

  run_.verdict = cancelled_ ? Verdict::kCancelled : Judge(evidence, run_.suite.fail_on_flaky);
  run_.complete = !cancelled_ && evidence.listed && evidence.unaccounted_units == 0 &&
                  run_.counts.missing == 0 && run_.errors.empty();
  run_.ended = now;
  book_.SetWaiting("", 0);
  planner_.Conclude();
  book_.MarkChanged();
}

}  // namespace assay
