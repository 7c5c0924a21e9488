#pragma once

#include <vector>

#include "engine/attempts.h"
#include "engine/framework_starts.h"
#include "engine/sections.h"

namespace assay {

// Returns the shards that would find work if they started now. `built` says that a runner has run
// the suite's build.
std::vector<int> ShardsWithWork(const Run& run, const Attempts& attempts, const Sections& sections,
                                const FrameworkStarts& starts, bool built);

}  // namespace assay
