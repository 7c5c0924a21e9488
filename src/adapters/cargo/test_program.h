#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "adapters/cargo/cargo_build.h"
#include "adapters/cargo/libtest_options.h"
#include "adapters/cargo/rust_target.h"
#include "adapters/client/child.h"

namespace assay::cargo {

enum class Harness : std::uint8_t {
  kLibtest,
  kRustdoc,
  kCustom,  // `harness = false`: there is no telling what it would make of --list.
};

// A test program, or one crate's doc tests, and what the user's command asks of it.
class TestProgram {
 public:
  static Result<TestProgram> From(Launch launch, const CargoSettings& settings,
                                  const client::Start& start);

  [[nodiscard]] Harness harness() const { return harness_; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] const LibtestOptions& options() const { return options_; }
  [[nodiscard]] const std::string& package() const { return package_; }
  // The crate's root file.
  [[nodiscard]] const std::string& name() const { return name_; }
  // Set only where coverage has to be carried to another runner, or to a later run.
  [[nodiscard]] const Path& profile_pattern() const { return profile_pattern_; }
  // From --test-threads or RUST_TEST_THREADS. Empty for as many as there are cores.
  [[nodiscard]] std::string Threads() const;
  [[nodiscard]] bool CanFailFast() const;

  // The names of the tests that the command selects, or that it would without `filtered`.
  [[nodiscard]] Result<std::vector<std::string>> List(bool filtered, const Path& scratch) const;
  // Runs the `chosen` tests, with the harness writing events in JSON.
  [[nodiscard]] client::ChildSpec Running(const LibtestOptions& chosen,
                                          std::vector<std::string> more) const;

  // Its id, its file and the words that select it. `test` is empty for the whole program.
  [[nodiscard]] client::Unit UnitFor(const std::string& test) const;
  // "src/lib.rs - add (line 4)", from the suite's folder.
  [[nodiscard]] std::string DocTestId(const std::string& test) const;
  // "--lib" or "--test api".
  [[nodiscard]] std::vector<std::string> TargetWords() const;
  // What to add to the command's BuildWords to run the `chosen` tests.
  [[nodiscard]] std::vector<std::string> Selecting(const LibtestOptions& chosen) const;

 private:
  void ReadRustdocArguments(const std::vector<std::string>& runner);
  [[nodiscard]] client::ChildSpec With(std::span<const std::string> for_harness) const;

  Launch launch_;
  Harness harness_ = Harness::kLibtest;
  std::vector<std::string> words_;  // Up to the harness's arguments, or all for a custom harness.
  LibtestOptions options_;
  std::string package_;
  std::string name_;
  std::optional<RustTarget> target_;
  Path suite_folder_;
  Path profile_pattern_;
  int seed_ = 1;
};

// The names in a harness's terse listing.
std::vector<std::string> ListedNames(std::string_view listing);

}  // namespace assay::cargo
