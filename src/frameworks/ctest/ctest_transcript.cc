#include "frameworks/ctest/ctest_transcript.h"

#include <re2/re2.h>

#include "base/text.h"

namespace assay {

void CtestTranscript::Hear(std::string_view line) {
  static const RE2 kStart(R"(^ +Start +(\d+): )", RE2::Latin1);
  // The greedy name leaves the last status, whatever the test is called.
  static const RE2 kResult(
      R"(^ *(?:\d+/\d+ +)?Test +#(\d+): .*[ .](?:   (Passed) |\*\*\*(.*?)) *(\d+\.\d+) sec$)",
      RE2::Latin1);
  // This status goes on to quote the pattern, and its time is on a later line.
  static const RE2 kPatternFailure(R"(^ *(?:\d+/\d+ +)?Test +#(\d+): .*\*\*\*(Failed .*)$)",
                                   RE2::Latin1);
  static const RE2 kOutput(R"(^\d+: )", RE2::Latin1);

  re2::StringPiece rest(line.data(), line.size());
  int number = 0;
  std::string passed;
  std::string status;
  double seconds = 0;
  if (RE2::Consume(&rest, kOutput)) {
    if (running_)
      AppendClipped(running_->output, Format("{}\n", std::string(rest)), kMaxTestOutputBytes);
  } else if (RE2::PartialMatch(rest, kStart, &number)) {
    Start(number);
  } else if (RE2::PartialMatch(rest, kResult, &number, &passed, &status, &seconds) ||
             RE2::PartialMatch(rest, kPatternFailure, &number, &status)) {
    if (!running_ || running_->number != number) Start(number);
    if (running_) End(*running_, passed.empty() ? Trim(status) : passed, seconds);
  } else if (running_ && !running_->result && !line.empty()) {
    AppendClipped(running_->output, Format("{}\n", line), kMaxTestOutputBytes);
  }
}

void CtestTranscript::Start(int number) {
  if (running_ && running_->number == number) {
    shard_.Begin(running_->position);
    return;
  }
  Settle();
  const auto position = positions_.find(number);
  if (position == positions_.end()) return;
  running_ = {.number = number, .position = position->second};
  shard_.Begin(position->second);
}

void CtestTranscript::End(Running& running, std::string_view status, double seconds) {
  Observation result{.duration = FromSeconds(seconds), .message = std::string(status)};
  if (status == "Passed") {
    result = {.outcome = Outcome::kPassed,
              .reran = running.result && running.result->outcome == Outcome::kFailed,
              .duration = result.duration};
  } else if (status == "Skipped" || status == "Not Run (Disabled)") {
    result.outcome = Outcome::kSkipped;
  } else {
    // It is the fixture that failed, and this test must not be called flaky for it.
    if (status == "Not Run" && running.output.contains("Failed test dependencies:")) {
      result.cause = Cause::kEnvironment;
    }
    constexpr std::string_view kPreambleEnd = "Test timeout computed to be:";
    const std::string_view output = running.output;
    const std::size_t preamble = output.find(kPreambleEnd);
    const std::size_t own =
        preamble == std::string_view::npos ? 0 : output.find('\n', preamble) + 1;
    result.message = Trim(Format("{}\n{}", status, LastLines(output.substr(own), 8)));
    result.output = running.output;
  }
  running.result = std::move(result);
}

void CtestTranscript::Settle() {
  if (!running_ || !running_->result) return;
  shard_.Observe(running_->position, std::move(*running_->result));
  shard_.Complete(running_->position);
  running_.reset();
}

}  // namespace assay
