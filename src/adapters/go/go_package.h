#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "adapters/client/child.h"
#include "adapters/go/go_filter.h"
#include "adapters/go/go_rendering.h"
#include "adapters/go/go_session.h"

namespace assay {

struct GoTest {
  std::string name;
  std::string file;  // In the package's folder. Empty if no file there declares it.
};

using GoTestSet = std::set<client::Position>;

// One package's test program, and what the go command asked of it.
struct GoPackage {
  std::string name;                   // Its import path.
  std::vector<std::string> launcher;  // The user's -exec, then the program.
  Environment environment;            // The user's own.
  Path scratch;                       // Go removes it when the package is done.
  std::vector<GoTest> tests;          // Those that the command selects, by position.
  bool has_test_main = false;

  std::vector<std::string> all_arguments;    // What plain go would give the program.
  std::vector<std::string> arguments;        // Without the flags that the fields below stand for.
  std::vector<std::string> profile_flags;    // For profiles other than of coverage.
  std::vector<std::string> benchmark_flags;  // -bench and -fuzz.
  std::string run;
  std::string skip;
  GoFilter filter;
  GoVerbosity verbosity = GoVerbosity::kQuiet;
  int rounds = 1;  // How often -count and -cpu run each test.
  bool fails_fast = false;
  bool shuffles = false;
  std::optional<Duration> timeout;
  Path counters;  // The folder that go has made for coverage data. Empty without -cover.
  Path coverage_profile;
  std::string unlinked_coverage;  // See DigestUnlinkedGoCoverage. Set only for reuse.

  // Returns how to start the program, with no arguments yet. It links the program if need be.
  [[nodiscard]] Result<client::ChildSpec> Starting() const;
  // The flags that select `chosen`. It gains their namesakes, which no pattern tells apart, and
  // loses its last members if one argument cannot hold them all.
  std::vector<std::string> Select(GoTestSet& chosen) const;
};

// `argv` is the test program with its arguments. Fails with kInvalid where the command is at fault.
Result<GoPackage> ReadGoPackage(std::span<const std::string> argv, Environment environment,
                                const GoSession& session);

// The program that runs a binary for another system, as go would find it without -exec.
std::vector<std::string> DefaultGoLauncher(const Environment& environment);

}  // namespace assay
