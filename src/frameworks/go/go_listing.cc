#include "frameworks/go/go_listing.h"

#include <re2/re2.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <set>

#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr std::size_t kMaxGoSourceBytes = 64U << 20U;

bool IsGoTestName(std::string_view name) {
  static const RE2 kName(R"((?:Test|Example|Fuzz)(?:[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\pN_][\pL\pN_]*)?)");
  return RE2::FullMatch({name.data(), name.size()}, kName);
}

}  // namespace

GoDeclarations FindGoDeclarations(const Path& folder) {
  static const RE2 kFunction(R"((?m)^func\s+((?:Test|Example|Fuzz)[^\s(]*)\s*\()", RE2::Latin1);
  std::set<Path> files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().native().ends_with("_test.go")) files.insert(entry.path());
  }
  GoDeclarations declared;
  for (const Path& file : files) {
    const std::string text = ReadFile(file, kMaxGoSourceBytes).value_or("");
    re2::StringPiece rest(text);
    for (std::string name; RE2::FindAndConsume(&rest, kFunction, &name);)
      declared[name].push_back(file.filename());
  }
  return declared;
}

std::vector<std::string> ParseGoListing(std::span<const std::string> lines,
                                        const GoDeclarations& declared) {
  std::vector<std::string> tests;
  std::string glued;
  for (const std::string_view line : lines) {
    if (IsGoTestName(line)) {
      tests.emplace_back(line);
      continue;
    }
    // Output with no final newline runs into the first name.
    for (std::size_t at = 1; tests.empty() && at < line.size(); ++at) {
      const std::string_view end = line.substr(at);
      if (line.starts_with("Benchmark") || !declared.contains(end) || !IsGoTestName(end)) continue;
      if (end != "TestMain") glued = end;
      break;
    }
  }
  if (!glued.empty() && std::ranges::count(tests, glued) == 0) tests.insert(tests.begin(), glued);
  return tests;
}

void GoBuildOutput::Hear(std::string_view line) {
  boost::json::error_code error;
  const boost::json::value event =
      line.starts_with('{') ? boost::json::parse(line, error) : nullptr;
  if (!event.is_object()) {
    HearText(line);
  } else if (const auto* output = event.get_object().if_contains("Output");
             output != nullptr && output->is_string()) {
    for (const std::string_view part : Split(output->get_string(), '\n')) {
      if (!part.empty()) HearText(part);
    }
  }
}

void GoBuildOutput::HearText(std::string_view line) {
  static const RE2 kBroken(R"(FAIL\t(\S+) \[(?:build|setup) failed\])");
  static const RE2 kHeading(R"(# \[?([^\s\]]+?)(?:_test)?(?:[\s\]].*)?)");
  const re2::StringPiece text(line.data(), line.size());
  if (std::string package; RE2::FullMatch(text, kBroken, &package)) {
    broken_.push_back(std::move(package));
  } else if (line.starts_with("ok  \t") || line.starts_with("FAIL\t")) {
    ++judged_;
  } else if (!RE2::FullMatch(text, kHeading, &heading_) && !heading_.empty() &&
             !line.starts_with("FAIL") && !line.starts_with("? ")) {
    AppendClipped(complaints_[heading_], Format("{}\n", line), kMaxMessageBytes);
  }
}

std::vector<SuiteError> GoBuildOutput::Errors() const {
  std::string all;
  for (const auto& [package, complaint] : complaints_)
    AppendClipped(all, complaint, kMaxMessageBytes);
  std::vector<SuiteError> errors;
  for (const std::string& package : broken_) {
    // With no complaint of its own, it is one of its imports that is broken.
    const auto own = complaints_.find(package);
    const std::string& output = own == complaints_.end() ? all : own->second;
    errors.push_back({.message = Format("{} does not build{}{}", package,
                                        output.empty() ? "" : ": ", FirstLine(output)),
                      .output = output});
  }
  return errors;
}

}  // namespace assay
