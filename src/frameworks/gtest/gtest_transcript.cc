#include "frameworks/gtest/gtest_transcript.h"

#include "base/text.h"
#include "frameworks/native_program.h"

namespace assay {
namespace {

constexpr std::string_view kRun = "[ RUN      ] ";
constexpr std::string_view kFailed = "[  FAILED  ] ";
constexpr std::string_view kSuiteRule = "[----------] ";
constexpr std::string_view kProgramRule = "[==========] ";
constexpr auto kResultMarkers =
    std::to_array<std::pair<std::string_view, Outcome>>({{"[       OK ] ", Outcome::kPassed},
                                                         {kFailed, Outcome::kFailed},
                                                         {"[  SKIPPED ] ", Outcome::kSkipped}});

// A marker starts mid-line after output that has no final newline.
std::optional<std::string_view> After(std::string_view line, std::string_view marker) {
  const std::size_t at = line.rfind(marker);
  if (at == std::string_view::npos) return std::nullopt;
  return line.substr(at + marker.size());
}

Duration TimeAtEnd(std::string_view line) {
  constexpr std::string_view kEnd = " ms)";
  if (!line.ends_with(kEnd)) return {};
  line.remove_suffix(kEnd.size());
  return FromSeconds(ParseNumber(line.substr(line.rfind('(') + 1)).value_or(0) / 1000);
}

std::string_view FromFirstFailure(std::string_view output) {
  const std::size_t failure = output.find(": Failure\n");
  if (failure == std::string_view::npos) return LastLines(output, 5);
  return Trim(output.substr(output.rfind('\n', failure) + 1));
}

}  // namespace

GtestTranscript::GtestTranscript(Shard& shard, std::span<const Unit> units,
                                 std::span<const Task> tasks)
    : shard_(shard), units_(units) {
  for (const Task& task : tasks) waiting_[units[task.position].id].push_back(task.position);
}

std::optional<Position> GtestTranscript::TakeWaiting(std::string_view name) {
  const auto found = waiting_.find(name);
  if (found == waiting_.end() || found->second.empty() || stopped_early_) return std::nullopt;
  const Position position = found->second.front();
  found->second.pop_front();
  return position;
}

bool GtestTranscript::HearResult(std::string_view line, Running& running) const {
  const std::string& name = units_[running.position].id;
  for (const auto& [marker, outcome] : kResultMarkers) {
    const auto rest = After(line, marker);
    if (!rest ||
        !(*rest == name || rest->starts_with(name + " (") || rest->starts_with(name + ", where ")))
      continue;
    running.output += line.substr(0, line.size() - rest->size() - marker.size());
    running.result = {.outcome = outcome, .duration = TimeAtEnd(*rest)};
    return true;
  }
  return false;
}

void GtestTranscript::Hear(std::string_view line) {
  const auto started = After(line, kRun);
  const bool is_rule = line.contains(kSuiteRule) || line.contains(kProgramRule);
  if (started || is_rule) Settle();
  if (running_) {
    if (!HearResult(line, *running_))
      AppendClipped(running_->output, Format("{}\n", line), kMaxTestOutputBytes);
  } else if (started) {
    prints_markers_ = true;
    if (const auto position = TakeWaiting(*started)) {
      running_ = {.position = *position};
      shard_.Begin(*position);
    }
  } else if (is_rule) {
    prints_markers_ = true;
    shard_.Idle();
  } else {
    HearBetweenTests(line);
  }
}

// These give the same exit code as a failed test, so a flake beside them would explain them away.
void GtestTranscript::HearBetweenTests(std::string_view line) {
  const auto failed = After(line, kFailed);
  if (failed && failed->ends_with("TestSuite")) {
    // "Suite: SetUpTestSuite or TearDownTestSuite", which the XML leaves out.
    shard_.AddError({.message = Format("{} failed", *failed), .output = between_tests_});
  } else if (failed) {
    const auto seen = failed_.find(failed->substr(0, failed->find(", where ")));
    if (seen == failed_.end() || std::exchange(seen->second, true)) return;
    shard_.AddError({.message = Format("{} passed, then failed under --gtest_repeat", seen->first),
                     .output = between_tests_});
  } else if (IsFatalSanitizerReport(line)) {
    shard_.AddError({.message = std::string(line), .output = between_tests_});
  } else if (!line.empty() && !line.starts_with('[')) {
    AppendClipped(between_tests_, Format("{}\n", line), kMaxMessageBytes);
  }
}

void GtestTranscript::Settle() {
  if (!running_ || !running_->result) return;
  Observation result = std::move(*running_->result);
  if (result.outcome == Outcome::kFailed) {
    result.message = FromFirstFailure(running_->output);
    result.output = std::move(running_->output);
  }
  const Position position = running_->position;
  running_.reset();
  Report(position, std::move(result));
}

void GtestTranscript::Report(Position position, Observation result) {
  const bool failed = result.outcome == Outcome::kFailed;
  failed_[units_[position].id] |= failed;
  // With --gtest_fail_fast the tests after a failure are shown as skipped, but they never ran.
  stopped_early_ |= failed && shard_.fail_fast();
  shard_.Observe(position, std::move(result));
  shard_.Complete(position);
}

void GtestTranscript::Reconcile(ReportedCase reported) {
  const std::string id = Format("{}.{}", reported.suite, reported.name);
  const bool failed = reported.outcome == Outcome::kFailed;
  // A program with its own listener prints no markers, and its report is all there is.
  if (const auto position = prints_markers_ ? std::nullopt : TakeWaiting(id)) {
    Report(*position, {.outcome = reported.outcome,
                       .duration = reported.duration,
                       .message = std::move(reported.message),
                       .output = std::move(reported.output)});
  } else if (failed && reported.name.empty()) {
    shard_.AddError({.message = "a failure outside any test: " + reported.message,
                     .output = std::move(reported.output)});
  } else if (const auto seen = failed_.find(id); failed && seen != failed_.end() && !seen->second) {
    shard_.AddError({.message = Format("{} is printed as passed and reported as failed", id),
                     .output = std::move(reported.output)});
  }
}

}  // namespace assay
