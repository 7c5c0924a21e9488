#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapters/cargo/cargo_command.h"
#include "base/process.h"

namespace assay::cargo {

// What the command and .config/nextest.toml ask of nextest that Assay must agree with. Nextest
// itself acts on all of it.
struct NextestRules {
  std::optional<int> stop_after;  // From fail-fast, which is on unless something turns it off.
  bool forbids_flakes = false;    // Some test has `flaky-result = "fail"`.
  bool passes_timeouts = false;   // Some test has `on-timeout = "pass"`.
  bool is_serial = false;
  bool has_groups = false;  // Some tests are kept from running beside others.
  bool runs_ignored = false;
  bool partitions_by_place = false;  // Which tests it selects depends on all that are listed.
  std::string never_reused;          // Why no result can be reused, if there is a reason.

  static NextestRules Read(const CargoCommand& command, const Path& folder,
                           const Environment& environment);
  // As Read, given the text of the configuration.
  static NextestRules From(const CargoCommand& command, const Environment& environment,
                           const std::string& config);
};

// The command's words with another number of threads.
std::vector<std::string> WithThreads(const CargoCommand& command, int threads);
// The command without its filtersets and partition, to which NextestFilter's words can be added.
std::vector<std::string> UnfilteredWords(const CargoCommand& command);
std::vector<std::string> NextestFilter(std::string_view package, std::string_view test);

// The line with which nextest ends a run.
struct NextestSummary {
  std::int64_t ran = 0;
  std::int64_t passed = 0;
  bool cancelled = false;

  static std::optional<NextestSummary> Parse(std::string_view line);
};

}  // namespace assay::cargo
