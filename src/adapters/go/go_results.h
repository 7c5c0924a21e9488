#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "adapters/go/go_package.h"

namespace assay {

// What one process of a package's test program has left, beside the output of its tests.
struct GoProcessRecord {
  GoTestSet finished;  // The tests that it ran to their end.
  ExitStatus status;
  bool summed_up = false;  // So it has written its coverage.
  bool troubled = false;   // It failed in a way that belongs to no test.
  std::string epilogue;
  std::string coverage_profile;
  boost::json::value counters;    // Its raw coverage data, as client::PackFolder gives it.
  std::string unlinked_coverage;  // The package's, when it ran.
};

// Gathers what all of a package's processes have done, here or on other runners, and prints each
// test's final output once. Safe to call from several threads.
class GoResults {
 public:
  // If `live`, output is printed as it comes, until a test fails and may yet be retried.
  GoResults(GoVerbosity verbosity, bool live, bool makes_natives)
      : verbosity_(verbosity), makes_natives_(makes_natives), live_(live) {}

  // Each returns the native result that stands for it, or null unless it `makes_natives`.
  boost::json::value AddPrologue(std::string_view framed);
  boost::json::value AddTest(client::Position position, Outcome outcome, std::string_view framed);
  boost::json::value AddProcess(GoProcessRecord record);
  Result<> AddNative(const boost::json::value& native);

  // The tests that have passed, or that were skipped and have never failed.
  [[nodiscard]] GoTestSet Passed() const;
  // The other tests that have run.
  [[nodiscard]] GoTestSet Failed() const;
  [[nodiscard]] std::vector<GoProcessRecord> Processes() const;

  // Prints the output that has been held back. `failures` is the runner's last word.
  void PrintRest(const GoPackage& package, std::span<const client::Failure> failures);

 private:
  struct Output {
    std::optional<std::string> success;  // Rendered. The first stands.
    std::optional<std::string> failure;  // Framed, since it may be excused. The last stands.
    bool printed = false;
  };

  void KeepPrologue(std::string text);
  void KeepTest(client::Position position, Outcome outcome, std::string text);

  mutable std::mutex mutex_;
  GoVerbosity verbosity_;
  bool makes_natives_;
  bool live_;
  std::optional<std::string> prologue_;
  bool printed_prologue_ = false;
  std::map<client::Position, Output> outputs_;
  std::vector<client::Position> order_;  // In which they first ended.
  std::vector<GoProcessRecord> processes_;
};

}  // namespace assay
