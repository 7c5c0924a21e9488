#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "frameworks/cargo/libtest_options.h"
#include "frameworks/launch_hook.h"

namespace assay {

enum class RustHarness : std::uint8_t {
  kLibtest,
  kRustdoc,
  kCustom,  // `harness = false`: there is no telling what it would make of --list.
};

// A test program, or one crate's doc tests, and what the user's command asked of it.
struct CargoProgram {
  RecordedLaunch launch;
  RustHarness harness = RustHarness::kLibtest;
  std::string package;
  std::vector<std::string> own_arguments;  // Rustdoc's, or all those of a custom harness.
  LibtestOptions options;

  // With `more` for the harness, after the user's own that select nothing by name.
  [[nodiscard]] std::vector<std::string> Arguments(const std::vector<std::string>& more) const;
};

// Runs the user's `cargo test` with a hook in place of each program. Nothing when the shard must
// end.
std::optional<std::vector<CargoProgram>> BuildCargoPrograms(Shard& shard);

// Follows cargo while it builds.
class CargoBuildOutput {
 public:
  void Hear(std::string_view line);
  // Ends the shard if something did not compile, and otherwise reads the exit. False if it must
  // end.
  bool Conclude(Shard& shard, const Termination& end) const;

  [[nodiscard]] bool ran_tests() const { return ran_tests_; }

 private:
  std::string first_error_;
  int lines_of_error_ = 0;
  bool broken_ = false;
  bool ran_tests_ = false;
};

}  // namespace assay
