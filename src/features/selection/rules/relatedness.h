#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/plan.h"

// What names alone say about which units a change touches. It needs no history, no coverage and no
// knowledge of a language.
namespace assay {

// How many failures one changed file is expected to cause among the units that have each clue.
struct ClueWeights {
  double name = 0.5;   // A file, class or function is named after it.
  double hint = 0.25;  // Each of three: its name within another, its words, and its folder's name.
};

// For each unit, the failures that its name leads one to expect. The units that have a clue share
// its weight, so a word that is everywhere says nothing.
std::vector<double> RelatedByName(std::span<const PlannedUnit> units,
                                  std::span<const std::string> paths, const ClueWeights& weights);

// For each unit, whether its own file is among `paths`. Frameworks give files from various roots,
// or give only a package or a class, so where in doubt it is.
std::vector<bool> ChangedUnits(std::span<const PlannedUnit> units,
                               std::span<const std::string> paths);

// For each unit, whether its file is named after one of `paths`, as shop_test.go is after shop.go.
// Where many are, only those in the same folder count.
std::vector<bool> InFilesNamedAfter(std::span<const PlannedUnit> units,
                                    std::span<const std::string> paths);

}  // namespace assay
