#include "adapters/cargo/nextest_command.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "adapters/cargo/cargo_settings.h"
#include "base/text.h"
#include "base/words.h"

namespace assay::cargo {
namespace {

std::string InFilterset(std::string_view name) {
  std::string escaped(name);
  RE2::GlobalReplace(&escaped, R"([\\),])", R"(\\\0)");
  return escaped;
}

bool IsForIgnored(const std::string& word) {
  return IsAmong(word, {"--ignored", "--include-ignored"});
}

std::string LastValue(const CargoCommand& command, std::initializer_list<std::string_view> names,
                      const std::string& otherwise = "") {
  const std::vector<std::string> values = command.Values(names);
  return values.empty() ? otherwise : values.back();
}

// The lines of a profile's tables, followed by those of the profiles that it inherits from.
std::string ProfileLines(const std::string& config, std::string profile) {
  static const RE2 kHeader(R"(^\s*\[+\s*(?:profile\.["']?([\w-]+))?[^=]*$)");
  static const RE2 kInherits(R"((?m)^\s*inherits\s*=\s*["']([\w-]+))");
  std::map<std::string, std::string> profiles;
  std::string current;
  for (const std::string_view whole : Split(config, '\n')) {
    const std::string line(whole.substr(0, whole.find('#')));
    if (!RE2::PartialMatch(line, kHeader, &current)) profiles[current] += line + "\n";
  }
  std::string lines;
  while (profile != "default" && profiles.contains(profile)) {
    const std::string own = profiles.extract(profile).mapped();
    lines += own;
    RE2::PartialMatch(own, kInherits, &profile);
  }
  return lines + profiles["default"];
}

std::optional<int> StopAfter(const CargoCommand& command, const std::string& profile) {
  if (command.Has({"--no-fail-fast", "--nff"})) return std::nullopt;
  if (command.Has({"--fail-fast", "--ff"})) return 1;
  std::string limit = LastValue(command, {"--max-fail"});
  if (limit.empty() &&
      !RE2::PartialMatch(
          profile,
          R"((?m)^\s*(?:fail-fast\s*=\s*(?:\{.*\bmax-fail\s*=\s*)?|(?:fail-fast\.)?max-fail\s*=\s*)["']?(\w+))",
          &limit)) {
    return 1;
  }
  if (limit == "true") return 1;
  const auto count = ParseInteger(limit.substr(0, limit.find(':')));
  return count ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

// Nextest reads and runs these outside any test's own processes.
std::string WhyNeverReused(const CargoCommand& command, const std::string& config) {
  if (RE2::PartialMatch(config, R"((?m)^[^#\n]*\bscripts?\b)")) return "nextest has scripts";
  if (command.Has({"--tool-config-file"})) return "a tool gives nextest settings of its own";
  if (config.contains("deps(") || Join(command.argv(), " ").contains("deps("))
    return "nextest selects tests by the dependencies of their packages";
  return "";
}

}  // namespace

NextestRules NextestRules::Read(const CargoCommand& command, const Path& folder,
                                const Environment& environment) {
  Path file = LastValue(command, {"--config-file"});
  if (file.empty()) {
    Path place = (folder / LastValue(command, {"--manifest-path"}, "Cargo.toml")).parent_path();
    while (place.has_relative_path() && !Exists(place / ".config/nextest.toml"))
      place = place.parent_path();
    file = place / ".config/nextest.toml";
  }
  return From(command, environment, ReadFile(folder / file, kMaxConfigBytes).value_or(""));
}

NextestRules NextestRules::From(const CargoCommand& command, const Environment& environment,
                                const std::string& config) {
  const std::string profile = ProfileLines(
      config, LastValue(command, {"-P", "--profile"}, ValueOf(environment, "NEXTEST_PROFILE")));
  const std::string flaky =
      LastValue(command, {"--flaky-result"}, ValueOf(environment, "NEXTEST_FLAKY_RESULT"));
  const std::string partition = LastValue(command, {"--partition"});
  std::string threads = LastValue(command, {"-j", "--jobs", "--test-threads"},
                                  ValueOf(environment, "NEXTEST_TEST_THREADS"));
  if (threads.empty()) RE2::PartialMatch(profile, R"((?m)^\s*test-threads\s*=\s*(\S+))", &threads);
  return {.stop_after = StopAfter(command, profile),
          .forbids_flakes = flaky.empty()
                                ? RE2::PartialMatch(profile, R"(\bflaky-result\s*=\s*["']fail)")
                                : flaky == "fail",
          .passes_timeouts = RE2::PartialMatch(profile, R"(\bon-timeout\s*=\s*["']pass)"),
          .is_serial = threads == "1" || command.Has({"--no-capture", "--nocapture"}),
          .has_groups = RE2::PartialMatch(profile, R"(\b(test-group|threads-required)\s*=)"),
          .runs_ignored = !IsAmong(LastValue(command, {"--run-ignored"}), {"", "default"}) ||
                          std::ranges::any_of(command.ForHarness(), IsForIgnored),
          .partitions_by_place = !partition.empty() && !partition.starts_with("hash:"),
          .never_reused = WhyNeverReused(command, config)};
}

std::vector<std::string> WithThreads(const CargoCommand& command, int threads) {
  std::vector<std::string> words = command.Without({"-j", "--jobs", "--test-threads"});
  words.push_back(Format("--test-threads={}", threads));
  std::ranges::copy(command.ForHarness(), std::back_inserter(words));
  return words;
}

std::vector<std::string> UnfilteredWords(const CargoCommand& command) {
  std::vector<std::string> words =
      command.Without({"-E", "--filterset", "--filter-expr", "--partition"});
  words.front() = "cargo";
  if (std::ranges::any_of(command.ForHarness(), IsForIgnored))
    words.emplace_back("--run-ignored=all");
  return words;
}

std::vector<std::string> NextestFilter(std::string_view package, std::string_view test) {
  return {"-E", Format("package(={}) & test(={})", InFilterset(package), InFilterset(test))};
}

std::optional<NextestSummary> NextestSummary::Parse(std::string_view line) {
  static const RE2 kSummary(R"(^ {5}Summary \[[^\]]*\] +(\d+)(/\d+)? tests? run: (\d+) passed)");
  NextestSummary summary;
  std::string of;
  if (!line.contains("Summary") ||
      !RE2::PartialMatch(Printable(line), kSummary, &summary.ran, &of, &summary.passed)) {
    return std::nullopt;
  }
  summary.cancelled = !of.empty();
  return summary;
}

}  // namespace assay::cargo
