#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/run.h"

namespace assay {

// What reuse did for a run, and why the other tests ran.
struct ReuseAccount {
  // Files that ran for the same reason.
  struct Reason {
    RunReason kind = RunReason::kNew;
    std::string why;
    std::int64_t file_count = 0;
    std::vector<std::string> files;  // The longest first.
    Duration took{};

    static schema::Table Fields();
  };

  std::int64_t tests = 0;
  ReuseOutcome outcome;
  std::int64_t files_reused = 0;
  std::int64_t files_run = 0;
  std::vector<Reason> reasons;  // The one with the most files first.
  std::string advice;           // On the commonest reason that is no change to the code.

  static schema::Table Fields();
};

inline constexpr std::size_t kMostReasonsShown = 200;
inline constexpr std::size_t kMostFilesForAReason = 1000;

// Returns nothing unless the record has a plan that reuse decided on.
std::optional<ReuseAccount> AccountForReuse(const RunRecord& record);

}  // namespace assay
