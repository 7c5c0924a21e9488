#include "frameworks/cargo/libtest_transcript.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "frameworks/cargo/rust_failure.h"
#include "model/limits.h"

namespace assay {
namespace {

struct LibtestOutcome {
  Outcome outcome = Outcome::kFailed;
  std::size_t at = 0;  // Past the start where the test's output has no final newline.
};

std::optional<LibtestOutcome> OutcomeAtEnd(std::string_view line, bool is_first) {
  // An ignored test prints nothing.
  if (is_first && (line == "ignored" || line.starts_with("ignored, ")))
    return LibtestOutcome{.outcome = Outcome::kSkipped};
  if (line.ends_with("ok"))
    return LibtestOutcome{.outcome = Outcome::kPassed, .at = line.size() - 2};
  if (line.ends_with("FAILED")) return LibtestOutcome{.at = line.size() - 6};
  return std::nullopt;
}

}  // namespace

LibtestTranscript::LibtestTranscript(Shard& shard, std::string program,
                                     std::deque<Expected> expected)
    : shard_(shard), program_(std::move(program)), waiting_(std::move(expected)) {}

void LibtestTranscript::Hear(std::string_view line) {
  static const RE2 kOpening(R"(running \d+ tests?)");
  static const RE2 kSummary(R"(^test result: \w+\. \d+ passed; (\d+) failed;)");
  const re2::StringPiece text(line.data(), line.size());
  account_.KeepLine(line);
  if (HearStart(line)) return;
  // With no outcome yet, such lines are those of a program that the test started.
  const bool between_tests = !running_ || running_->outcome;
  if (between_tests && RE2::FullMatch(text, kOpening)) {
    account_.cut_off = true;
    last_boundary_ = clock_.Now();
    WatchNext();
  } else if (between_tests && RE2::PartialMatch(text, kSummary, &failures_in_summary_)) {
    account_.cut_off = false;
  }
  if (running_) HearInside(*running_, line, false);
}

bool LibtestTranscript::HearStart(std::string_view line) {
  static const RE2 kStart(R"(test (.+?)( - should panic| - compile fail| - compile)? +\.\.\. (.*))",
                          RE2::Latin1);
  std::string name;
  std::string mode;
  std::string rest;
  if (!RE2::FullMatch({line.data(), line.size()}, kStart, &name, &mode, &rest)) return false;
  const auto found = std::ranges::find(waiting_, name, &Expected::name);
  if (found == waiting_.end() || (running_ && !running_->outcome && found != waiting_.begin()))
    return false;

  Settle();
  std::rotate(waiting_.begin(), found, found + 1);
  WatchNext();
  Running& running = running_.emplace(Running{.test = std::move(waiting_.front()),
                                              .should_panic = mode == " - should panic",
                                              .started = last_boundary_});
  waiting_.pop_front();
  account_.cut_off = true;
  HearInside(running, rest, true);
  return true;
}

void LibtestTranscript::HearInside(Running& running, std::string_view line, bool is_first) {
  running.summed_up |=
      running.outcome && (line == "failures:" || line.starts_with("test result: "));
  const std::size_t before = running.output.size();
  AppendClipped(running.output, Format("{}\n", line), kMaxTestOutputBytes);
  const auto said = OutcomeAtEnd(line, is_first);
  if (!said || (running.summed_up && said->at > 0)) return;

  running.outcome = said->outcome;
  running.output_before_outcome =
      running.output.size() > before ? before + said->at : running.output.size();
  running.summed_up = false;
  last_boundary_ = clock_.Now();
  running.duration = last_boundary_ - running.started;
  if (said->at > 0) return;
  // It must not wait: if the next test hangs, nothing more is believed.
  const bool panicked =
      said->outcome == Outcome::kFailed && running.output.contains(" panicked at ");
  if (is_first || panicked) Report(running);
  WatchNext();
}

void LibtestTranscript::WatchNext() {
  const std::optional<Position> next = waiting_.empty() ? std::nullopt : waiting_.front().position;
  if (next && next != watched_) shard_.Begin(*next);
  if (!next) shard_.Idle();
  watched_ = next;
}

void LibtestTranscript::Report(Running& running) {
  if (!running.outcome || std::exchange(running.reported, true)) return;
  Observation result{.outcome = *running.outcome};
  if (result.outcome == Outcome::kFailed) {
    ++failures_;
    result = DescribeRustFailure(running.output.substr(0, running.output_before_outcome));
    if (running.should_panic) {
      result.message = result.statement.empty()
                           ? "the test did not panic, as it should"
                           : "the test panicked with the wrong message: " + result.message;
    }
    account_.failed = true;
  }
  result.duration = running.duration;
  watched_.reset();
  if (running.test.position) {
    shard_.Observe(*running.test.position, std::move(result));
    shard_.Complete(*running.test.position);
  } else if (result.outcome == Outcome::kFailed) {
    shard_.AddError({.message = running.test.name + " is not selected, but ran along and failed",
                     .output = std::move(result.output)});
  }
}

void LibtestTranscript::Settle() {
  if (running_) Report(*running_);
  running_.reset();
}

ProcessAccount LibtestTranscript::Finish(const Termination& end) {
  if (end.cut_short) return account_;
  if (account_.cut_off && running_ && !running_->reported && running_->test.position) {
    // Whatever it printed, the harness never moved on from it.
    if (watched_ != running_->test.position) shard_.Begin(*running_->test.position);
    account_.test_running = true;
    return account_;
  }
  Settle();
  shard_.Idle();
  // A flake's failure would otherwise explain the exit for one that output has hidden.
  if (failures_in_summary_ > failures_) {
    shard_.AddError({.message = Format("{} counts {}, and its output shows {}", program_,
                                       Plural(failures_in_summary_, "failure"), failures_),
                     .output = account_.last_output});
    account_.failed = true;
  }
  return account_;
}

}  // namespace assay
