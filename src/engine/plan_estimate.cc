#include "engine/plan_estimate.h"

#include <algorithm>

namespace assay {

std::optional<TimePoint> PlanEstimate::ExpectedEnd(const Run& run, int live_shards,
                                                   TimePoint now) const {
  const Duration left = workload_.total - done_;
  if (done_ * 10 > workload_.total)
    return now + FromSeconds(Seconds(now - began_) * Seconds(left) / Seconds(done_));
  if (run.guessed_units < run.planned_units) return now + left / std::max(live_shards, 1);
  return std::nullopt;
}

void PlanEstimate::Begin(Duration start_up, TimePoint now) {
  began_ = now;
  workload_.start_up = start_up;
}

void PlanEstimate::Add(const Workload& section) {
  workload_.total += section.total;
  workload_.longest = std::max(workload_.longest, section.longest);
}

void PlanEstimate::CountDone(Duration estimate) {
  done_ = std::min(done_ + estimate, workload_.total);
}

}  // namespace assay
