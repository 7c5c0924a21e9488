#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "adapters/ctest/ctest_lines.h"
#include "adapters/ctest/ctest_printer.h"
#include "adapters/native/attempt.h"

namespace assay {

// Follows `ctest --verbose` by what it prints, and passes on what the user's own options would have
// shown. Each line of a test's output starts with the test's number, so it cannot pass for one of
// CTest's. A unit's record gets its lines as "printed", and the summary's word for it as "reason".
class CtestTranscript {
 public:
  CtestTranscript(TestAttempt& attempt, const CtestListing& listing, const CtestOptions& options,
                  CtestPrinter& printer);

  void OnEvent(std::string_view line);
  // Takes the end of the process.
  void Finish();

  [[nodiscard]] const std::string& summary() const { return summary_; }
  // Whether CTest ran a test that the listing lacks.
  [[nodiscard]] bool ran_unlisted() const { return ran_unlisted_; }
  // CTest's numbers of the tests that it has run, in the order of their results.
  [[nodiscard]] const std::vector<int>& ended() const { return ended_; }

 private:
  struct Test {
    std::string output;
    std::string printed;
    std::optional<Observation> result;
    bool was_launched = false;  // Its own process is known.
  };
  enum class Part : std::uint8_t { kOpening, kTests, kPassed, kSummary };

  void Start(int number);
  void Launch(pid_t process, std::size_t place);
  void End(const CtestResultLine& read, std::string_view line);
  void Settle(int number);
  void HearOther(std::string_view line);
  void HearSummary(std::string_view line);

  TestAttempt& attempt_;
  const CtestListing& listing_;
  const CtestOptions& options_;
  CtestPrinter& printer_;
  bool prints_opening_;
  Part part_ = Part::kOpening;
  std::map<int, Test> tests_;  // By number, until their results stand.
  std::vector<int> shards_;    // The number of the test that each runs, or 0.
  bool hears_launches_ = false;
  bool ran_unlisted_ = false;
  int starting_ = 0;    // The test that CTest's lines without a number are about.
  int continuing_ = 0;  // The test whose result goes on in the next line.
  std::vector<int> ended_;
  std::string summary_;
};

}  // namespace assay
