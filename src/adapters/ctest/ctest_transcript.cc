#include "adapters/ctest/ctest_transcript.h"

#include <re2/re2.h>

#include <algorithm>

#include "adapters/ctest/launcher/launch_mark.h"
#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr std::string_view kPreambleEnd = "Test timeout computed to be:";

// What the test itself printed, after CTest's account of its command.
std::string_view OwnOutput(std::string_view output) {
  const std::size_t preamble = output.find(kPreambleEnd);
  return preamble == std::string_view::npos ? output
                                            : output.substr(output.find('\n', preamble) + 1);
}

}  // namespace

CtestTranscript::CtestTranscript(TestAttempt& attempt, const CtestListing& listing,
                                 const CtestOptions& options, CtestPrinter& printer)
    : attempt_(attempt),
      listing_(listing),
      options_(options),
      printer_(printer),
      prints_opening_(printer.TakeOpening()),
      shards_(attempt.worker().batch().shards.size()) {}

void CtestTranscript::OnEvent(std::string_view line) {
  static const RE2 kOutput(R"((\d+): )", RE2::Latin1);
  static const RE2 kStart(R"(^ +Start +(\d+): )", RE2::Latin1);
  static const RE2 kLaunch(Format(R"({}(\d+) (\d+))", kLaunchMark), RE2::Latin1);
  static const RE2 kTotals(R"(^(\d+% tests passed|No tests were found!!!))", RE2::Latin1);

  re2::StringPiece rest(line.data(), line.size());
  int number = 0;
  if (std::size_t place = 0; RE2::FullMatch(rest, kLaunch, &number, &place)) {
    Launch(number, place);
  } else if (part_ == Part::kSummary || RE2::PartialMatch(rest, kTotals)) {
    HearSummary(line);
  } else if (RE2::Consume(&rest, kOutput, &number)) {
    if (options_.verbose) printer_.Print(Format("{}\n", line));
    if (const auto test = tests_.find(number); test != tests_.end())
      AppendClipped(test->second.output, Format("{}\n", std::string(rest)), kMaxTestOutputBytes);
  } else if (RE2::PartialMatch(rest, kStart, &number)) {
    printer_.Print(Format("{}\n", line));
    Start(number);
  } else if (const auto result = ReadCtestResultLine(line)) {
    End(*result, line);
  } else {
    HearOther(line);
  }
}

void CtestTranscript::HearOther(std::string_view line) {
  static const RE2 kOpening("^(Internal ctest|Test project|   Site:|   Build name:|Create new tag)",
                            RE2::Latin1);
  static const RE2 kVerbose(R"(test \d+|)", RE2::Latin1);
  const re2::StringPiece text(line.data(), line.size());
  const std::string whole = Format("{}\n", line);
  if (line == "The following tests passed:") part_ = Part::kPassed;
  bool is_shown = part_ == Part::kTests && !RE2::FullMatch(text, kVerbose);
  if (part_ == Part::kOpening) is_shown = prints_opening_ && RE2::PartialMatch(text, kOpening);

  if (continuing_ != 0) {
    tests_[continuing_].printed += whole;
    if (line.ends_with(" sec")) Settle(std::exchange(continuing_, 0));
    return;
  }
  if (const auto test = tests_.find(starting_); is_shown && test != tests_.end()) {
    // A command can have line breaks.
    is_shown =
        !test->second.output.contains("Test command: ") || line.starts_with("Unable to find");
    AppendClipped(test->second.output, whole, kMaxTestOutputBytes);
  }
  if (is_shown || options_.verbose) printer_.Print(whole);
}

void CtestTranscript::HearSummary(std::string_view line) {
  static const RE2 kListed(R"(\t *(\d+) - .* \(([^()]*)\)[^()]*)", RE2::Latin1);
  part_ = Part::kSummary;
  Finish();
  // These are on standard error.
  if (line.starts_with("Errors while running") || line.starts_with("Output from these tests") ||
      line.starts_with("Use \"--rerun-failed"))
    return;
  summary_ += Format("{}\n", line);
  int number = 0;
  std::string reason;
  if (!RE2::FullMatch(std::string(line), kListed, &number, &reason) ||
      !listing_.positions.contains(number))
    return;
  if (auto* record = attempt_.Record(listing_.positions.at(number))) (*record)["reason"] = reason;
}

void CtestTranscript::Start(int number) {
  part_ = Part::kTests;
  starting_ = number;
  tests_[number].output.clear();
  // Without the launcher, as in a static CTest, a timeout can only end CTest itself.
  const auto free = std::ranges::find(shards_, 0);
  if (!hears_launches_ && free != shards_.end())
    Launch(0, static_cast<std::size_t>(free - shards_.begin()));
}

void CtestTranscript::Launch(pid_t process, std::size_t place) {
  if (starting_ == 0 || place >= shards_.size()) return;
  hears_launches_ |= process != 0;
  client::Worker& worker = attempt_.worker();
  // The shard's last test has ended, though CTest may not have said so yet.
  for (const int number : {shards_[place], starting_}) {
    if (listing_.positions.contains(number))
      worker.Pause({.position = listing_.positions.at(number)});
  }
  std::ranges::replace(shards_, starting_, 0);
  shards_[place] = starting_;
  const auto position = listing_.positions.find(starting_);
  if (position != listing_.positions.end() && attempt_.Wants(position->second)) {
    tests_[starting_].was_launched = process != 0;
    if (process != 0) attempt_.NoteProcess(position->second, process);
    worker.BeginInPool({.position = position->second}, process == 0 ? attempt_.process() : process,
                       worker.batch().shards[place].index);
  }
  if (process != 0) starting_ = 0;
}

void CtestTranscript::End(const CtestResultLine& read, std::string_view line) {
  starting_ = 0;
  Test& test = tests_[read.number];
  Observation result{.outcome = read.outcome(), .duration = FromSeconds(read.seconds)};
  if (result.outcome == Outcome::kPassed) {
    result.reran = test.result && test.result->outcome == Outcome::kFailed;
  } else if (result.outcome == Outcome::kSkipped) {
    result.message = read.status;
  } else {
    // It is the fixture that failed, and this test must not be called flaky for it.
    if (read.status == "Not Run" && test.output.contains("Failed test dependencies:"))
      result.cause = Cause::kEnvironment;
    result.message = Trim(Format("{}\n{}", read.status, LastLines(OwnOutput(test.output), 8)));
    result.output = test.output;
  }
  test.result = std::move(result);
  test.printed = Format("{}\n", line);
  if (read.continues) {
    continuing_ = read.number;
  } else {
    Settle(read.number);
  }
}

// A result stands unless --repeat may run the test again.
void CtestTranscript::Settle(int number) {
  Test& test = tests_[number];
  if (!test.result) return;
  const bool failed = test.result->outcome == Outcome::kFailed;
  if (!test.printed.empty() && part_ != Part::kSummary) {
    if (failed && options_.output_on_failure && test.output.contains(kPreambleEnd))
      test.printed += Format("{}\n", OwnOutput(test.output));
    printer_.Print(test.printed);
  }
  const auto position = listing_.positions.find(number);
  std::ranges::replace(shards_, number, 0);
  if (position == listing_.positions.end()) {
    ran_unlisted_ = true;
    tests_.erase(number);
    return;
  }
  const bool is_gate = options_.repeat == "until-fail";
  if (!options_.repeat.empty() && failed != is_gate && part_ != Part::kSummary) {
    attempt_.worker().Pause({.position = position->second});
    return;
  }
  if (test.result->message == "Not Run (Disabled)") {
    attempt_.MarkUnrun(position->second);
  } else if (!failed && !test.was_launched) {
    attempt_.Mark("never ran beside a test whose process CTest did not name");
  }
  attempt_.Report(position->second, std::move(*test.result), is_gate);
  if (auto* record = attempt_.Record(position->second)) {
    (*record)["printed"] = test.printed;
    // A batch of nothing but these has no summary.
    if (record->at("message") == "Not Run (Disabled)") (*record)["reason"] = "Disabled";
  }
  ended_.push_back(number);
  tests_.erase(number);
}

void CtestTranscript::Finish() {
  part_ = Part::kSummary;
  std::vector<int> held;
  for (const auto& [number, test] : tests_) {
    if (test.result && std::ranges::count(shards_, number) == 0) held.push_back(number);
  }
  for (const int number : held) Settle(number);
}

}  // namespace assay
