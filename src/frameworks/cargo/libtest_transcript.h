#pragma once

#include <deque>
#include <optional>
#include <string>

#include "base/clock.h"
#include "frameworks/process_series.h"

namespace assay {

// Follows Rust's test harness under `--test-threads=1 --nocapture`. It prints "test NAME ... ",
// lets the test print, and ends with the outcome and a newline.
//
// So a test's start is not seen until it prints or ends, and has to be inferred from the order. And
// since a test can print "ok" too, an outcome that follows output stands only once the harness has
// moved on.
class LibtestTranscript {
 public:
  struct Expected {
    std::string name;
    std::optional<Position> position;  // Empty for one that only a loose filter lets in.
  };

  static constexpr int kTestsFailed = 101;

  // `expected` is in the listing's order, which is the order of running.
  LibtestTranscript(Shard& shard, std::string program, std::deque<Expected> expected);

  void Hear(std::string_view line);
  ProcessAccount Finish(const Termination& end);

 private:
  struct Running {
    Expected test;
    bool should_panic = false;
    std::string output;
    std::optional<Outcome> outcome;
    std::size_t output_before_outcome = 0;
    bool summed_up = false;  // The harness's closing lines have followed the outcome.
    bool reported = false;
    TimePoint started;
    Duration duration{};
  };

  bool HearStart(std::string_view line);
  void HearInside(Running& running, std::string_view line, bool is_first);
  void WatchNext();
  void Report(Running& running);
  void Settle();

  Shard& shard_;
  std::string program_;
  std::deque<Expected> waiting_;
  std::optional<Running> running_;
  std::optional<Position> watched_;
  SystemClock clock_;
  TimePoint last_boundary_ = clock_.Now();
  int failures_ = 0;
  int failures_in_summary_ = 0;
  ProcessAccount account_{.failure_code = kTestsFailed};
};

}  // namespace assay
