#include "frameworks/cargo/nextest_command.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/format.h"
#include "base/text.h"

namespace assay {
namespace {

std::string InFilterset(std::string_view name) {
  std::string escaped(name);
  RE2::GlobalReplace(&escaped, R"([\\),])", R"(\\\0)");
  return escaped;
}

}  // namespace

NextestCommand::NextestCommand(std::span<const std::string> argv) {
  static const RE2 kOption(R"((?s)(--[^=]+|-[a-zA-Z])=?(.*))");
  static const RE2 kListOnly("-E|--filterset|--filter-expr|--partition");
  static const RE2 kRunOnly("--retries|--flaky-result");
  static const RE2 kOursWithValue(
      "-j|--(jobs|test-threads|max-fail|no-tests|(failure|success)-output|(final-)?status-level|"
      "show-progress|max-progress-running|message-format(-version)?)");
  static const RE2 kOursAlone(
      "--((no-)?fail-fast|n?ff|no-?capture|no-output-indent|hide-progress-bar|no-input-handler)");
  static const RE2 kUnsupported("-R|--(rerun|no-run|debugger|tracer|stress-count|stress-duration)");

  const auto dashes = std::ranges::find(argv, "--");
  const auto nextest = std::find(argv.begin(), dashes, "nextest");
  if (dashes - nextest < 2) return;
  launcher_.assign(argv.begin() + 1, nextest + 1);
  std::copy_if(dashes, argv.end(), std::back_inserter(after_dashes_),
               [](const std::string& word) { return !RE2::FullMatch(word, "--no-?capture"); });
  for (auto word = nextest + 2; word != dashes; ++word) {
    const auto first = word;
    std::string name;
    std::string value;
    RE2::FullMatch(*word, kOption, &name, &value);
    const bool list_only = RE2::FullMatch(name, kListOnly);
    const bool run_only = RE2::FullMatch(name, kRunOnly);
    const bool ours = RE2::FullMatch(name, kOursWithValue);
    if ((list_only || run_only || ours) && *word == name && word + 1 != dashes) value = *++word;
    NoteStopping(name, value);
    if (RE2::FullMatch(name, kUnsupported)) unsupported_ = name;
    if (ours || RE2::FullMatch(name, kOursAlone)) continue;
    if (!run_only) for_list_.insert(for_list_.end(), first, word + 1);
    if (!list_only) for_run_.insert(for_run_.end(), first, word + 1);
  }
}

void NextestCommand::NoteStopping(const std::string& name, const std::string& value) {
  if (name == "--fail-fast" || name == "--ff") stop_after_failures_ = 1;
  if (name == "--max-fail")
    stop_after_failures_ =
        static_cast<int>(ParseInteger(value.substr(0, value.find(':'))).value_or(0));
}

std::vector<std::string> NextestCommand::List() const {
  std::vector<std::string> words = launcher_;
  words.insert(words.end(), {"list", "--message-format=json"});
  for (const auto* part : {&for_list_, &after_dashes_})
    words.insert(words.end(), part->begin(), part->end());
  return words;
}

std::vector<std::string> NextestCommand::Run(const std::vector<std::string>& ours) const {
  std::vector<std::string> words = launcher_;
  words.emplace_back("run");
  for (const auto* part : {&for_run_, &ours, &after_dashes_})
    words.insert(words.end(), part->begin(), part->end());
  return words;
}

std::string NextestFilter(std::string_view binary_id, std::string_view test) {
  return Format("binary_id(={}) & test(={})", InFilterset(binary_id), InFilterset(test));
}

}  // namespace assay
