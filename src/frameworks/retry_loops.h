#pragma once

#include <vector>

#include "frameworks/adapter.h"
#include "model/habit.h"

namespace assay {

// Those that the framework knows of, and any that the shell line itself makes.
std::vector<Warning> FindRetryLoops(const Repository& repository, const Suite& suite,
                                    const Environment& environment);

}  // namespace assay
