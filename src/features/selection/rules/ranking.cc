#include "features/selection/rules/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

namespace assay {
namespace {

// Reports round to milliseconds, and no test is free.
constexpr Duration kCostOfAnyUnit = 1ms;
// The failures that the change alone must lead one to expect of a group, for it to run at any cost.
constexpr double kTiedToChange = 0.5;
constexpr double kWorthAnEarlyStart = 0.01;

// A unit's rate of failure, in which late runs count most. The weights fall by a power and not by a
// factor, so that one curve serves both a test that is broken now and one that breaks now and then.
class FadingRate {
 public:
  explicit FadingRate(double fading) {
    for (std::size_t age = 0; age < weights_.size(); ++age)
      weights_.at(age) = std::pow(static_cast<double>(age + 1), -fading);
    total_ = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  }

  [[nodiscard]] double Of(std::uint64_t outcomes) const {
    double sum = 0;
    for (; outcomes != 0; outcomes &= outcomes - 1) sum += weights_.at(std::countr_zero(outcomes));
    return sum / total_;
  }

 private:
  std::array<double, 64> weights_{};
  double total_ = 0;
};

double ChanceFromSuspects(const FailureRecord& record,
                          const std::unordered_set<std::uint32_t>& changed) {
  double chance = 0;
  for (const SuspectFile& suspect : record.suspects) {
    if (changed.contains(suspect.path)) chance += suspect.per_mille / 1000.0;
  }
  return chance;
}

Ground GroundFor(bool is_new, bool changed, const FailureRecord& record) {
  if (is_new) return Ground::kNew;
  if (changed) return Ground::kChanged;
  return record.failed_last() ? Ground::kFailedLast : Ground::kNone;
}

}  // namespace

std::vector<RankedGroup> RankGroups(const Plan& plan, const FailureHistory& history,
                                    std::span<const std::string> paths,
                                    const RankingWeights& weights) {
  const std::vector<double> by_name = RelatedByName(plan.units, paths, weights.clues);
  const std::vector<bool> changed = ChangedUnits(plan.units, paths);
  const std::vector<bool> namesakes = InFilesNamedAfter(plan.units, paths);
  std::unordered_set<std::uint32_t> path_keys;
  for (const std::string& path : paths) path_keys.insert(PathKey(path));
  const FadingRate rate(weights.fading);
  const FailureRecord spotless;

  std::vector<RankedGroup> groups(plan.units.size());
  std::vector<double> from_change(plan.units.size());
  for (UnitIndex index = 0; index < plan.units.size(); ++index) {
    const PlannedUnit& unit = plan.units[index];
    const auto known = history.find(unit.id);
    const FailureRecord& record = known == history.end() ? spotless : known->second;
    const bool is_new = unit.guessed && record.empty();
    const double related = by_name[index] + ChanceFromSuspects(record, path_keys);
    const double evidence =
        rate.Of(record.outcomes) + related + (is_new || changed[index] ? weights.newness : 0);

    RankedGroup& group = groups[unit.group];
    group.first = unit.group;
    ++group.units;
    // A unit that has never passed has no timing but that of its failure.
    group.cost += kCostOfAnyUnit + (unit.guessed && !is_new ? record.duration : unit.estimate);
    group.failures += evidence + (weights.surprises / static_cast<double>(plan.units.size()));
    group.suspected |= evidence >= kWorthAnEarlyStart;
    group.ground = std::max(group.ground, GroundFor(is_new, changed[index], record));
    group.failed_last |= record.failed_last();
    group.reached |= unit.reason == RunReason::kChanged;
    group.reused = unit.reason == RunReason::kReused;
    from_change[unit.group] += related;
    if (from_change[unit.group] >= kTiedToChange || namesakes[index])
      group.ground = std::max(group.ground, Ground::kTiedToChange);
  }
  std::erase_if(groups, [](const RankedGroup& group) { return group.units == 0; });
  std::ranges::stable_sort(groups, {}, [](const RankedGroup& group) {
    return std::tuple(!group.failed_last, !group.must_run(), !group.reached,
                      -group.failures / static_cast<double>(group.cost.count()));
  });
  return groups;
}

Duration ShareOfCost(std::span<const RankedGroup> groups, int per_mille) {
  Duration total{};
  for (const RankedGroup& group : groups) total += group.cost;
  return (total / 1000 * per_mille) + (total % 1000 * per_mille / 1000);
}

std::size_t PutFittingFirst(std::span<RankedGroup> groups, Duration budget) {
  std::vector<RankedGroup> too_long;
  std::size_t fitting = 0;
  for (const RankedGroup& group : groups) {
    if (group.cost > budget) {
      too_long.push_back(group);
    } else {
      budget -= group.cost;
      groups[fitting++] = group;
    }
  }
  std::ranges::copy(too_long, groups.subspan(fitting).begin());
  return fitting;
}

}  // namespace assay
