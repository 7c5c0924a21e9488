#include "adapters/gtest/gtest_options.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "adapters/client/trace_marks.h"
#include "base/text.h"
#include "base/words.h"
#include "model/limits.h"

namespace assay {
namespace {

// GoogleTest's flags by name, without their prefix. The last one wins, and any wins over a
// variable.
class GtestFlags {
 public:
  explicit GtestFlags(const Invocation& invocation) : environment_(invocation.environment) {
    for (const std::string& argument : invocation.arguments) {
      Add(argument);
      if (!argument.starts_with("--gtest_flagfile=")) continue;
      const std::string file = ReadFile(given_["flagfile"], kMaxListingBytes).value_or("");
      for (const std::string_view line : Split(file, '\n')) Add(line);
    }
  }

  [[nodiscard]] bool IsGiven(const std::string& name) const { return given_.contains(name); }

  [[nodiscard]] std::optional<std::string> Text(const std::string& name) const {
    if (IsGiven(name)) return given_.at(name);
    std::string variable = "GTEST_" + name;
    for (char& letter : variable) letter = static_cast<char>(std::toupper(letter));
    const auto found = environment_.find(variable);
    return found == environment_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] bool IsOn(const std::string& name) const {
    const std::string text = Text(name).value_or("0");
    return IsGiven(name) ? text.find_first_of("0fF") != 0 : text != "0";
  }

  [[nodiscard]] std::int64_t Number(const std::string& name, std::int64_t otherwise) const {
    return ParseInteger(Text(name).value_or("")).value_or(otherwise);
  }

 private:
  void Add(std::string_view flag) {
    constexpr std::string_view kPrefix = "--gtest_";
    if (!flag.starts_with(kPrefix)) return;
    flag.remove_prefix(kPrefix.size());
    const std::size_t equals = std::min(flag.find('='), flag.size());
    given_[std::string(flag.substr(0, equals))] = flag.substr(std::min(equals + 1, flag.size()));
  }

  const Environment& environment_;
  std::map<std::string, std::string> given_;
};

// `output` is "xml", "xml:FILE" or "xml:FOLDER/", or the same with "json".
Path ReportPath(std::string_view output, const std::string& program) {
  const std::size_t colon = output.find(':');
  const std::string_view format = output.substr(0, colon);
  if (!IsAmong(format, {"xml", "json"})) return {};
  if (colon == std::string_view::npos) return Format("test_detail.{}", format);
  Path named = output.substr(colon + 1);
  if (named.has_filename()) return named;
  const std::string stem = Path(program).filename();
  Path path = named / Format("{}.{}", stem, format);
  // The reports of earlier runs are no input of the tests.
  const client::Start traced{.reuse = !EnvironmentVariable(client::kTraceVariable).empty()};
  const client::Muted muted(traced);
  for (int copy = 1; Exists(path); ++copy) path = named / Format("{}_{}.{}", stem, copy, format);
  return path;
}

}  // namespace

GtestOptions ReadGtestOptions(const Invocation& invocation) {
  const GtestFlags flags(invocation);
  const auto bazels = invocation.environment.find("XML_OUTPUT_FILE");
  const std::string output = flags.Text("output").value_or(
      bazels == invocation.environment.end() ? "" : "xml:" + bazels->second);
  const auto asks_for_help = [](std::string_view word) {
    return IsAmong(word, {"--help", "-h", "-?", "/?"});
  };
  return {.runs_no_tests = (flags.IsGiven("list_tests") && flags.IsOn("list_tests")) ||
                           flags.IsGiven("internal_run_death_test") ||
                           flags.Number("repeat", 1) == 0 ||
                           std::ranges::any_of(invocation.arguments, asks_for_help),
          .runs_disabled = flags.IsOn("also_run_disabled_tests"),
          .fail_fast = flags.IsOn("fail_fast"),
          .brief = flags.IsOn("brief"),
          .shuffles = flags.IsOn("shuffle"),
          .seed = flags.Number("random_seed", 0),
          .repeats = flags.Number("repeat", 1) != 1,
          .json = output.starts_with("json"),
          .report = ReportPath(output, invocation.head.back()),
          .part = flags.Number("shard_index", 0),
          .parts = flags.Number("total_shards", 1)};
}

}  // namespace assay
