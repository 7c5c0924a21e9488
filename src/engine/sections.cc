#include "engine/sections.h"

#include <algorithm>

namespace assay {

Section* Sections::Find(const Listing& listing) const {
  // A command that is its own runner has one listing, whatever it turns out to hold.
  if (!sections_.empty() && !(listing.closes && sections_.front()->listing.closes))
    return sections_.front().get();
  const auto found = by_key_.find({listing.framework, listing.key});
  return found == by_key_.end() ? nullptr : found->second;
}

Section* Sections::Holding(UnitIndex unit) const {
  if (unit >= UnitCount()) return nullptr;
  const auto first = [](const auto& section) { return section->plan.first; };
  return std::prev(std::ranges::upper_bound(sections_, unit, {}, first))->get();
}

UnitIndex Sections::UnitCount() const {
  return sections_.empty() ? 0 : sections_.back()->plan.first + sections_.back()->plan.units.size();
}

bool Sections::HasReservation(int shard) const {
  return std::ranges::any_of(sections_,
                             [=](const auto& section) { return section->HasReservation(shard); });
}

std::size_t Sections::FreeGroups() const {
  std::size_t free = 0;
  for (const auto& section : sections_) free += section->FreeGroups();
  return free;
}

std::int64_t Sections::UnaccountedUnits() const {
  std::int64_t units = 0;
  for (const auto& section : sections_) units += section->ledger.unaccounted_units();
  return units;
}

std::int64_t Sections::OwedUnits() const {
  const auto owes = [](const auto& section) { return section->ledger.OwesRepeats(); };
  return UnaccountedUnits() + std::ranges::count_if(sections_, owes);
}

std::vector<std::string> Sections::UnfinishedUnits() const {
  std::vector<std::string> unfinished;
  for (const auto& section : sections_) {
    for (UnitIndex unit = 0; section->listing.closes && unit < section->plan.units.size(); ++unit) {
      if (section->plan.units[unit].selected && section->ledger.IsUnfinished(unit))
        unfinished.push_back(section->plan.units[unit].id);
    }
  }
  return unfinished;
}

Workload Sections::Measure(History history, std::vector<Timing>& timings) const {
  const auto keep = [&](const std::string& name, Duration measured) {
    auto earlier = history.extract(name);
    timings.push_back(
        {.unit = name,
         .samples = WithSample(earlier ? std::move(earlier.mapped()) : std::vector<Duration>(),
                               measured)});
  };
  Workload workload;
  for (const auto& section : sections_) {
    std::vector<Duration> by_group(section->plan.units.size());
    for (UnitIndex index = 0; index < section->plan.units.size(); ++index) {
      const PlannedUnit& unit = section->plan.units[index];
      const bool is_reused = unit.reason == RunReason::kReused;
      const auto measured = is_reused ? unit.estimate : section->ledger.Measured(index);
      if (!measured) continue;
      workload.total += *measured;
      const UnitIndex group = section->listing.serial.empty() ? unit.group : 0;
      workload.longest = std::max(workload.longest, by_group[group] += *measured);
      if (unit.occurrence == 1 && !is_reused) keep(unit.id, *measured);
    }
    // These tell a later run which of a file's tests are new.
    if (!section->listing.closes) continue;
    for (const auto& [test, duration] : section->ledger.DiscoveredPasses())
      keep(std::string(test), duration);
  }
  return workload;
}

Counts Sections::TestCounts() const {
  Counts counts;
  for (const auto& section : sections_) counts += section->ledger.counts();
  return counts;
}

Section& Sections::Add(const Listing& listing, Plan plan, DispatchOptions options, int retries) {
  Section& section = *sections_.emplace_back(
      std::make_unique<Section>(static_cast<int>(sections_.size()), listing, std::move(plan),
                                std::move(options), retries, numbering_));
  by_key_[{listing.framework, listing.key}] = &section;
  return section;
}

void Sections::Retire(int shard) {
  for (const auto& section : sections_) section->dispatcher.Retire(shard);
}

}  // namespace assay
