#pragma once

#include <set>
#include <vector>

#include "base/result.h"
#include "engine/estimates.h"
#include "model/run.h"

namespace assay {

// Returns, for each unit, the first of those that must stay together with it: all if `whole`, and
// else those that share a bond or, if `by_file`, a file.
std::vector<UnitIndex> FirstsOfGroups(const Listing& listing, bool by_file, bool whole);

// Freezes a listing: numbers repeated ids, groups what must stay together, and estimates. If
// `whole`, all units are one group.
Plan MakePlan(const Listing& listing, SplitBy split_by, const History& history, bool whole = false);

// Whether each group is reused whole or not at all, and each reused unit names its run.
bool ReusesWholeGroups(const Plan& plan);

// Selects only the `wanted` units, and takes those out of the set. A test's id also selects the
// file or class that it starts with, where those are the units.
void Narrow(Plan& plan, std::set<UnitKey>& wanted);

// The plan's index for each unit of a listing, which may be in any order. The error names the
// difference.
Result<std::vector<UnitIndex>> MatchListing(const Plan& plan, const Listing& listing);

Workload EstimatedWorkload(const Plan& plan, Duration start_up);

// The most shards, up to `most`, of which the last still saves more time than it costs to start.
int ChooseShardCount(const Workload& workload, int most);

}  // namespace assay
