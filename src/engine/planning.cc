#include "engine/planning.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace assay {
namespace {

constexpr std::size_t kMaxReasonBytes = 500;

// Disjoint sets of units, each known by its first member.
class Groups {
 public:
  explicit Groups(std::size_t units) : parent_(units) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  UnitIndex First(UnitIndex unit) {
    while (parent_[unit] != unit) unit = parent_[unit] = parent_[parent_[unit]];
    return unit;
  }

  void Join(UnitIndex one, UnitIndex other) {
    const auto [first, second] = std::minmax({First(one), First(other)});
    parent_[second] = first;
  }

 private:
  std::vector<UnitIndex> parent_;
};

template <typename T>
auto Identity(const T& unit) {
  return std::tie(unit.id, unit.file);
}

// Stable, so that twins pair off in the order listed.
template <typename T>
std::vector<UnitIndex> SortedByIdentity(const std::vector<T>& units) {
  std::vector<UnitIndex> order(units.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](UnitIndex index) { return Identity(units[index]); });
  return order;
}

}  // namespace

std::vector<UnitIndex> FirstsOfGroups(const Listing& listing, bool by_file, bool whole) {
  Groups groups(listing.units.size());
  std::unordered_map<std::string_view, UnitIndex> first_in_file;
  std::unordered_map<std::string_view, UnitIndex> first_with_bond;
  for (UnitIndex index = 0; const Unit& unit : listing.units) {
    if (by_file && !unit.file.empty())
      groups.Join(index, first_in_file.try_emplace(unit.file, index).first->second);
    if (whole) groups.Join(index, 0);
    for (const std::string& bond : unit.affinity_keys) {
      if (!bond.empty()) groups.Join(index, first_with_bond.try_emplace(bond, index).first->second);
    }
    ++index;
  }
  std::vector<UnitIndex> firsts(listing.units.size());
  for (UnitIndex index = 0; index < firsts.size(); ++index) firsts[index] = groups.First(index);
  return firsts;
}

Plan MakePlan(const Listing& listing, SplitBy split_by, const History& history, bool whole) {
  Plan plan{.dispatch = listing.dispatch};
  plan.units.reserve(listing.units.size());
  const std::vector<UnitIndex> firsts =
      FirstsOfGroups(listing, split_by == SplitBy::kFile && !listing.splits_files, whole);
  std::unordered_map<std::string_view, int> occurrences;
  for (const Unit& unit : listing.units) {
    plan.units.push_back({.id = unit.id,
                          .file = unit.file,
                          .occurrence = ++occurrences[unit.id],
                          .group = firsts[plan.units.size()],
                          .exclusive = unit.exclusive,
                          .reason = unit.reason,
                          .why = Clip(unit.why, kMaxReasonBytes)});
  }
  Estimate(plan.units, history);
  return plan;
}

bool ReusesWholeGroups(const Plan& plan) {
  return std::ranges::all_of(plan.units, [&](const PlannedUnit& unit) {
    const bool is_reused = unit.reason == RunReason::kReused;
    return is_reused == (plan.units[unit.group].reason == RunReason::kReused) &&
           !(is_reused && unit.why.empty());
  });
}

void Narrow(Plan& plan, std::set<UnitKey>& wanted) {
  for (PlannedUnit& unit : plan.units)
    unit.selected = wanted.erase({.id = unit.id, .occurrence = unit.occurrence}) > 0;
  for (PlannedUnit& unit : plan.units) {
    for (const std::string_view separator : {" > ", ".", "$"}) {
      if (wanted.empty()) return;
      const std::string prefix = Format("{}{}", unit.id, separator);
      auto inside = wanted.lower_bound({.id = prefix, .occurrence = 0});
      for (; inside != wanted.end() && inside->id.starts_with(prefix);
           inside = wanted.erase(inside))
        unit.selected = true;
    }
  }
}

Result<std::vector<UnitIndex>> MatchListing(const Plan& plan, const Listing& listing) {
  const std::vector<UnitIndex> planned = SortedByIdentity(plan.units);
  std::vector<UnitIndex> plan_index(listing.units.size());
  std::vector<std::string> added;
  std::vector<std::string> lacking;
  auto next = planned.begin();
  for (const UnitIndex position : SortedByIdentity(listing.units)) {
    const Unit& unit = listing.units[position];
    for (; next != planned.end() && Identity(plan.units[*next]) < Identity(unit); ++next) {
      lacking.push_back(plan.units[*next].id);
    }
    if (next != planned.end() && Identity(plan.units[*next]) == Identity(unit)) {
      plan_index[position] = *next++;
    } else {
      added.push_back(unit.id);
    }
  }
  for (; next != planned.end(); ++next) lacking.push_back(plan.units[*next].id);

  std::vector<std::string> differences;
  if (!added.empty()) differences.push_back("it adds " + JoinFirstFew(added));
  if (!lacking.empty()) differences.push_back("it lacks " + JoinFirstFew(lacking));
  if ((listing.dispatch == Dispatch::kStatic) != (plan.dispatch == Dispatch::kStatic))
    differences.emplace_back("it found another framework");
  if (differences.empty()) return plan_index;
  return Invalid(
      "a shard listed other tests than the plan has: {}. Test ids must be the same in every "
      "process, so keep times, addresses and random values out of them",
      Join(differences, "; "));
}

Workload EstimatedWorkload(const Plan& plan, Duration start_up) {
  Workload workload{.start_up = start_up};
  std::vector<Duration> by_group(plan.units.size());
  for (const PlannedUnit& unit : plan.units) {
    if (!unit.runs()) continue;
    workload.total += unit.estimate;
    workload.longest = std::max(workload.longest, by_group[unit.group] += unit.estimate);
  }
  return workload;
}

int ChooseShardCount(const Workload& workload, int most) {
  const auto length = [&](int shards) {
    return std::max(workload.total / shards, workload.longest);
  };
  // Shards start side by side, so one more costs the others only a part of its start-up.
  const Duration cost = workload.start_up / 4;
  int shards = 1;
  while (shards < most && length(shards) - length(shards + 1) > cost) ++shards;
  return shards;
}

}  // namespace assay
