#pragma once

#include <boost/json/array.hpp>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "adapters/client/messages.h"

namespace assay {

inline constexpr std::string_view kCtestResourcesBond = "resource groups";

struct CtestListing {
  std::vector<client::Unit> units;
  std::vector<std::vector<std::string>> labels;  // Of each unit.
  boost::json::array tests;                      // What CTest says of each unit.
  std::vector<int> numbers;                      // CTest's own, of each unit.
  std::map<int, client::Position> positions;     // By that number.
  Path folder;                                   // The build's.
};

// The numbers of the tests in what `ctest -N` prints.
std::vector<int> ParseCtestNumbers(std::string_view printed);

// Reads what `ctest --show-only=json-v1` and `ctest -N` print. Tests that share a fixture, a
// resource lock, a dependency or a name are bonded, since one CTest process cannot see another's
// locks.
Result<CtestListing> ParseCtestListing(std::string_view json, std::string_view printed);
// The same from the JSON alone, where no test is left out and so their numbers count from 1.
CtestListing ParseWholeCtestListing(std::string_view json, Path folder);

// The text of a file for -I that selects the `wanted` units, whatever their names. -I counts among
// the tests that the other filters pass, before fixtures are added: `countable` has their numbers.
Result<std::string> CtestSelection(const CtestListing& listing, const std::vector<int>& countable,
                                   const std::vector<client::Position>& wanted);

}  // namespace assay
