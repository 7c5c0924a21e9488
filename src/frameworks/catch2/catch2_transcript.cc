#include "frameworks/catch2/catch2_transcript.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr int kAllTestsSkipped = 4;
constexpr int kHighestExitCode = 255;

}  // namespace

std::string Catch2Key(std::string_view name, std::string_view file, std::string_view line) {
  std::string key = Format("{} {}:{}", Trim(name), file, line);
  // As XML reads an attribute.
  std::ranges::replace_if(key, [](char letter) { return letter == '\t' || letter == '\n'; }, ' ');
  return key;
}

Catch2Transcript::Catch2Transcript(Shard& shard, std::span<const std::string> keys,
                                   std::span<const Position> expected)
    : shard_(shard),
      xml_([this](const Catch2Xml::Element& element) { Start(element); },
           [this](const Catch2Xml::Element& element) { End(element); }) {
  for (const Position position : expected) waiting_[keys[position]].push_back(position);
}

void Catch2Transcript::Start(const Catch2Xml::Element& element) {
  if (element.name == "TestCase") {
    const std::string tags = Lowercase(element["tags"]);
    Running test{.name = element["name"],
                 .may_fail = tags.contains("[!mayfail]") || tags.contains("[!shouldfail]")};
    const auto found = waiting_.find(Catch2Key(test.name, element["filename"], element["line"]));
    if (found != waiting_.end() && !found->second.empty()) {
      test.position = found->second.front();
      shard_.Begin(found->second.front());
      found->second.pop_front();
    }
    running_ = std::move(test);
  } else if (running_ && element.name == "Section") {
    running_->sections.push_back(element["name"]);
  } else if (running_ && element.name == "Expression") {
    running_->in_expression = true;
  }
}

void Catch2Transcript::End(const Catch2Xml::Element& element) {
  if (!running_) {
    if (element.name != "OverallResults") return;
    failed_assertions_ = static_cast<int>(
        std::min<std::int64_t>(ParseInteger(element["failures"]).value_or(0), kHighestExitCode));
  } else if (element.name != "OverallResult") {
    HearInTest(*running_, element);
  } else if (!running_->crashed) {
    // Catch2 reports a signal and then dies of it, and only the runner knows why it came.
    Report(std::move(*running_), element);
    running_.reset();
  }
}

void Catch2Transcript::HearInTest(Running& test, const Catch2Xml::Element& element) {
  const std::string& name = element.name;
  const std::string_view text = Trim(element.text);
  if (name == "Section") {
    if (!test.sections.empty()) test.sections.pop_back();
  } else if (name == "StdOut" || name == "StdErr" || name == "Info" || name == "Warning") {
    AppendClipped(test.printed, Format("{}\n", text), kMaxTestOutputBytes);
  } else if (name == "FatalErrorCondition") {
    test.crashed = true;
  } else if (name == "Original") {
    test.detail = Format("( {} )", text);
  } else if (name == "Expanded") {
    test.detail += Format("\nwith expansion: {}", text);
  } else if (name == "Exception" && test.in_expression) {
    test.detail += Format("\nunexpected exception: {}", text);
  } else if (name == "Expression") {
    test.in_expression = false;
    if (element["success"] != "true") AddFailure(test, element);
  } else if (name == "Exception" || name == "Failure") {
    test.detail = Format("{}: {}", name == "Failure" ? "FAIL" : "unexpected exception", text);
    AddFailure(test, element);
  }
}

// The first one stands for the test, and the output has them all.
void Catch2Transcript::AddFailure(Running& test, const Catch2Xml::Element& element) {
  const std::string macro = element["type"];
  const std::string within =
      test.sections.empty() ? "" : Format("\nin section: {}", Join(test.sections, " / "));
  const std::string message = macro + test.detail + within;
  AppendClipped(test.result.output,
                Format("{}:{}: FAILED: {}\n", element["filename"], element["line"], message),
                kMaxTestOutputBytes);
  if (!test.result.message.empty()) return;
  test.result.message = message;
  test.result.statement =
      Format("{}:{}", Path(element["filename"]).filename().native(), element["line"]);
  if (test.detail.contains("unexpected exception: ")) {
    test.result.kind = "exception";
  } else {
    test.result.kind = macro.empty() ? "FAIL" : macro;
  }
}

void Catch2Transcript::Report(Running test, const Catch2Xml::Element& verdict) {
  Observation result;
  if (verdict["success"] != "true") {
    result = std::move(test.result);
    result.output += test.printed;
    if (result.message.empty())
      result.message = test.may_fail ? "it passed, but is tagged [!shouldfail]"
                                     : "Catch2 failed it, though no assertion failed";
  } else {
    const bool failed_as_expected = test.may_fail && !test.result.message.empty();
    const bool skipped = ParseInteger(verdict["skips"]).value_or(0) > 0;
    result.outcome = failed_as_expected || skipped ? Outcome::kSkipped : Outcome::kPassed;
  }
  result.duration = FromSeconds(ParseNumber(verdict["durationInSeconds"]).value_or(0));
  ++outcomes_[result.outcome];
  if (test.position) {
    shard_.Observe(*test.position, std::move(result));
    shard_.Complete(*test.position);
  } else if (result.outcome == Outcome::kFailed) {
    shard_.AddError({.message = Format("{} failed; it ran unasked: {}", test.name, result.message),
                     .output = std::move(result.output)});
  }
}

void Catch2Transcript::Finish(const Termination& end, const std::optional<std::string>& sanitizer) {
  if (sanitizer && !running_ && !end.status.Is(0)) shard_.AddError({.message = *sanitizer});
  if (!end.cut_short && !xml_.status())
    shard_.AddError({.message = "Catch2's report is broken: " + xml_.status().error().message});
  const bool failed = outcomes_.contains(Outcome::kFailed);
  std::optional<int> harmless;
  // Catch2 2 exits with the number of failed assertions, which can look like a signal's code.
  if (xml_.complete() && failed) harmless = failed_assertions_;
  if (xml_.complete() && !failed && !outcomes_.contains(Outcome::kPassed))
    harmless = kAllTestsSkipped;
  // Until the report ends, no exit code is Catch2's own.
  shard_.Conclude({.failure_code = xml_.complete() ? std::nullopt : std::optional(0),
                   .harmless_code = harmless,
                   .if_unreported = "Catch2 ended without running it"});
}

}  // namespace assay
