#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "frameworks/shard.h"

namespace assay {

// What an adapter saw of one test program's process.
struct ProcessAccount {
  bool failed = false;        // A failure was reported.
  bool test_running = false;  // It ended inside the test that was last begun.
  bool cut_off = false;       // It began its tests and never summed them up, and nothing says why.
  int failure_code = 1;
  std::string last_output;

  // Adds to `last_output`, within what a message holds.
  void KeepLine(std::string_view line);
};

// Reads the exits of a batch that takes several processes. Shard::Conclude ends the shard while
// tests are unreported, so it can only come last, and each earlier exit is checked here.
class ProcessSeries {
 public:
  explicit ProcessSeries(Shard& shard) : shard_(shard) {}

  // Whether the next process may start.
  bool Admit(std::string_view program, const Termination& end, const ProcessAccount& account);
  bool Conclude() { return shard_.Conclude({.failure_code = failure_code_}); }

 private:
  Shard& shard_;
  std::optional<int> failure_code_;  // Empty once a failure or an error stands for the exit.
};

}  // namespace assay
