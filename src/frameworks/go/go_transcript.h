#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "frameworks/process_series.h"

namespace assay {

// Follows one package's test program under -test.v=test2json, where a control character marks each
// line of Go's own. Subtests fold into their parent, and so do the rounds of -count and -cpu.
class GoTranscript {
 public:
  struct Expected {
    std::string name;
    Position position = 0;
  };

  // A panic ends the process, and the tests after it need another.
  struct Ending {
    ProcessAccount account;
    std::set<Position> reported;
    std::optional<Position> panicked;
    bool crashed_among_several = false;  // Nothing shows which of the parallel tests did it.
  };

  // `expected` is in the listing's order. `one_at_a_time` says that -parallel is 1.
  GoTranscript(Shard& shard, std::string package, const std::vector<Expected>& expected, int rounds,
               bool one_at_a_time);

  void Hear(std::string_view line);
  Ending Finish(const Termination& end);

 private:
  struct Test {
    std::string name;
    Position position = 0;
    int runs = 0;
    bool paused = false;
    bool parallel = false;
    bool passed = false;  // In some round. Otherwise it has only been skipped.
    bool failed = false;
    TimePoint since;
    Duration duration{};
    std::vector<std::string> failed_subtests;
    std::string subtests_output;
  };

  void HearOutput(std::string_view line);
  void HearMarker(std::string_view marker);
  void HearStep(std::string_view step, const std::string& name);
  void HearResult(std::string_view result, const std::string& name, Duration elapsed);
  void Resume(Test& test);
  void Suspend(Test& test);
  [[nodiscard]] Test* Active(std::string_view name) const;
  void Watch(const Test* test);
  void Pass(Test& test);
  void Fail(Test& test, std::string_view crash);
  void SettleFailure();
  [[nodiscard]] Test* Culprit() const;
  void AccountForCrash(const ExitStatus& status);

  Shard& shard_;
  std::string package_;
  int rounds_;
  bool one_at_a_time_;
  SystemClock clock_;
  std::multimap<std::string, Test, std::less<>> tests_;
  std::vector<Test*> active_;  // The longest running first.
  const Test* watched_ = nullptr;
  Test* failing_ = nullptr;  // Its panic, or an example's output, follows its result.
  Test* last_failed_ = nullptr;
  std::vector<Test*> doubtful_;
  std::multiset<std::string> nested_;  // Those that a test runs by itself.
  std::string speaker_;
  std::map<std::string, std::string> output_;  // By the full name of a test or subtest.
  std::string crash_;
  Ending ending_;
};

}  // namespace assay
