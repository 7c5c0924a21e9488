#pragma once

#include <optional>

#include "model/run.h"

namespace assay {

// What a run's plan is expected to take, and how much of that is done.
class PlanEstimate {
 public:
  [[nodiscard]] const Workload& workload() const { return workload_; }
  // Empty while there are only guesses to go by.
  [[nodiscard]] std::optional<TimePoint> ExpectedEnd(const Run& run, int live_shards,
                                                     TimePoint now) const;

  // The first section was frozen now, `start_up` after its runner started.
  void Begin(Duration start_up, TimePoint now);
  void Add(const Workload& section);
  void CountDone(Duration estimate);
  void MoveTimes(Duration by) { began_ += by; }

 private:
  Workload workload_;
  Duration done_{};
  TimePoint began_;
};

}  // namespace assay
