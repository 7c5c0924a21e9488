#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "features/selection/rules/failure_history.h"
#include "features/selection/rules/relatedness.h"
#include "model/plan.h"

// The one ranking, for real runs and for replays. docs/engineers/selection.md has its scores, and
// bench/selection_bench.cc checks the weights on histories that they were not chosen by.
namespace assay {

struct RankingWeights {
  double fading = 1;        // The Nth run back counts 1 / N to this power.
  double surprises = 0.25;  // Failures in a run that nothing foretold. All units share them.
  double newness = 0.3;     // The chance that a new or changed unit fails.
  ClueWeights clues;
};

// Why a group runs whatever the budget, the strongest last.
enum class Ground : std::uint8_t { kNone, kTiedToChange, kFailedLast, kChanged, kNew };

// Units that stay together are ranked together.
struct RankedGroup {
  UnitIndex first = 0;
  std::int64_t units = 0;
  Duration cost{};
  double failures = 0;     // To be expected.
  bool suspected = false;  // Something speaks against it.
  Ground ground = Ground::kNone;
  bool failed_last = false;
  bool reached = false;  // Reuse shows that a change reaches it.
  bool reused = false;

  [[nodiscard]] bool must_run() const { return ground != Ground::kNone; }
};

// Those that failed last time, the others that must run, those that a change is known to reach, and
// then the rest, each by expected failures for a second. Ties keep the plan's order.
std::vector<RankedGroup> RankGroups(const Plan& plan, const FailureHistory& history,
                                    std::span<const std::string> paths,
                                    const RankingWeights& weights = {});

// So many thousandths of their cost.
Duration ShareOfCost(std::span<const RankedGroup> groups, int per_mille);

// Moves to the front each group, in turn, that still fits in `budget`. Returns how many do.
std::size_t PutFittingFirst(std::span<RankedGroup> groups, Duration budget);

}  // namespace assay
