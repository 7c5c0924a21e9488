#pragma once

#include <string_view>
#include <vector>

#include "base/result.h"
#include "model/plan.h"

namespace assay {

// Reads `ctest --show-only=json-v1`. Tests that share a fixture, a resource lock, a dependency or a
// name are bonded, since one CTest process cannot see another's locks.
Result<std::vector<Unit>> ParseCtestListing(std::string_view output);

}  // namespace assay
