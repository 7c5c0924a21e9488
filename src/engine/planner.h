#pragma once

#include <optional>
#include <set>
#include <utility>

#include "base/result.h"
#include "engine/closing.h"
#include "engine/plan_estimate.h"
#include "engine/run_book.h"
#include "engine/sections.h"
#include "engine/unit_repeats.h"
#include "features/selection/rules/choice.h"

namespace assay {

// Whether one runner must take the steps before the tests by itself: where the runners share a
// folder, or where reuse may leave the others no work.
bool ListsAlone(const Run& run);

// Takes a run's listings, and freezes each new one as a section of the plan.
class Planner {
 public:
  // Of `inputs` it reads all but the run, which is in `book`.
  Planner(const RunInputs& inputs, RunBook& book, Attempts& attempts, Sections& sections,
          Closing& closing);

  PlanEstimate& estimate() { return estimate_; }
  [[nodiscard]] const PlanEstimate& estimate() const { return estimate_; }
  UnitRepeats& repeats() { return repeats_; }
  // For a run that was given its tests by name: those that no listing has had yet.
  [[nodiscard]] const std::optional<std::set<UnitKey>>& unlisted() const { return selection_; }
  // How many workers the next runner reserves room for.
  [[nodiscard]] int WorkersToReserve() const;

  void SetHistory(History history) { history_ = std::move(history); }
  void SetFailureHistory(FailureHistory failures) { failures_ = std::move(failures); }

  Result<ListingReply> List(int attempt, const Listing& listing, TimePoint now);
  // The part of List that a replay takes again. `plan` is needed only for a new section.
  Section& TakeListing(const journal::Listed& entry, Plan plan, TimePoint now);

  void MarkIfNew(Observation& observation) const;
  void See(const TestResult& result);
  // Once the run has its verdict, adds what it showed of the plan: timings, and selection's misses.
  void Conclude();

 private:
  Section& Freeze(const journal::Listed& entry, Plan plan, TimePoint now);
  void BeginPlan(const journal::Listed& entry, TimePoint now);
  int ChooseWorkers(const Listing& listing, const Plan& plan);
  void FollowChoice(const PlanChoice& choice, Plan& plan);

  RunBook& book_;
  Run& run_ = book_.run();
  Attempts& attempts_;
  Sections& sections_;
  Closing& closing_;
  int most_shards_;
  int most_workers_;
  UnitRepeats repeats_;
  PlanEstimate estimate_;
  History history_;
  FailureHistory failures_;
  std::optional<MissWatch> misses_;  // In the observing mode.
  std::optional<std::set<UnitKey>> selection_;
};

}  // namespace assay
