#pragma once

#include <optional>

#include "engine/planner.h"
#include "engine/run_book.h"
#include "engine/sections.h"

namespace assay {

// Hands a run's units to workers, takes their results, and takes back what they leave undone.
class Handouts {
 public:
  Handouts(RunBook& book, const Attempts& attempts, Sections& sections, Planner& planner)
      : book_(book), attempts_(attempts), sections_(sections), planner_(planner) {}

  [[nodiscard]] bool HoldsWork(const AttemptState& attempt) const;

  Batch HandOut(AttemptState& attempt, const Report& report, TimePoint now);
  // Moves the observations out of the report.
  void Ingest(AttemptState& attempt, Report& report);
  // From each worker of an attempt that has ended.
  void TakeBackAll(const AttemptState& attempt, Ending ending);

 private:
  // A unit in a worker's hand.
  struct Holding {
    Section& section;
    int worker = 0;
    UnitIndex unit = 0;  // From the section's start.
  };

  [[nodiscard]] std::optional<Holding> HoldingOf(const AttemptState& attempt, UnitIndex unit) const;
  [[nodiscard]] std::vector<int> WorkersOf(const AttemptState& attempt,
                                           const Section& section) const;
  void Observe(AttemptState& attempt, Observation observation);
  void Account(AttemptState& attempt, UnitIndex unit);
  void CollectResults(Section& section);
  void Follow(NextStep step, const Holding& holding, std::optional<std::uint32_t> limit = {});
  void EndWorker(AttemptState& attempt, const WorkerExit& exit);
  void TakeBack(const AttemptState& attempt, const WorkerExit& exit, Section& section);

  RunBook& book_;
  Run& run_ = book_.run();
  const Attempts& attempts_;
  Sections& sections_;
  Planner& planner_;
};

}  // namespace assay
