#pragma once

#include "model/feedback.h"

// What the runs of one commit add up to.
namespace assay {

// kError: no test is known to have failed, and yet a suite did not pass.
enum class CommitState : std::uint8_t { kPending, kSuccess, kFailure, kError };
constexpr auto NamesOf(CommitState /*tag*/) {
  return std::to_array<std::string_view>({"pending", "success", "failure", "error"});
}

struct CommitStanding {
  CommitState state = CommitState::kPending;
  std::vector<FollowedRun> runs;     // Those that count, the worst first.
  std::vector<std::string> awaited;  // Suites that still need a run, or a whole one.
  TimePoint settled;                 // A success is not to be told earlier.
};

// With no repository.
FollowedRun FollowedRunOf(const Run& run);

// A series is the runs of one tenant, suite, variant and pull request.
FollowedRun NewestOfItsSeries(FollowedRun run, const std::vector<FollowedRun>& others);

// A run is replaced by a later one of its series. "Later" is by submission, so neither the order of
// `runs` nor the order in which they end matters.
CommitStanding StandingOfCommit(std::vector<FollowedRun> runs, const RepositoryRule& rule);

}  // namespace assay
