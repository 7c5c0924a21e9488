#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "features/reuse/rules/attribution.h"
#include "features/reuse/rules/decision.h"

namespace assay::reuse {

// What a listing says of its own reuse. See docs/contributors/reuse.md.
struct ListingOptions {
  std::string never;
  bool whole = false;
  bool standalone = false;
  Facts facts;
  std::map<std::string, std::string> programs;
  std::vector<std::string> definitions;
  std::vector<Reached> reached;
};

// A reused entry, with its units' places in the listing.
struct ReusedEntry {
  std::size_t entry = 0;
  std::vector<UnitIndex> units;
  EntryBody body;  // Its results and native results name their units by those places too.
};

// One listing's decisions, and what its units have done since.
struct ListingReuse {
  struct UnitLog {
    std::vector<int> pids;
    bool named = false;
    Id done_at = kNone;
    bool troubled = false;  // It has failed, or has run more than once.
    bool failed = false;
    std::vector<Observation> results;
    std::vector<StoredNative> natives;
  };

  // `named` says that the process runs the unit, and does not only report on it.
  void OnProcess(UnitIndex unit, int pid, bool named);
  void OnResult(UnitIndex unit, const Observation& result);
  // With `is_its_own` false, the native result is only stored along with the unit. With no unit it
  // belongs to all that have run here.
  void OnNative(std::optional<UnitIndex> unit, bool is_its_own, std::string data);

  ListingRun run;
  std::string key;
  Facts facts;
  std::vector<std::string> programs;  // Their paths.
  std::vector<Group> groups;
  std::vector<Decision> decisions;  // By group.
  std::vector<ReusedEntry> reused;
  std::vector<UnitLog> units;
  std::vector<StoredNative> natives;  // Those of all units.
};

}  // namespace assay::reuse
