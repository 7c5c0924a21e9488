#pragma once

#include <string>

#include "cli/views/console.h"
#include "results/explanation.h"

namespace assay {

void PrintExplanation(const Console& console, const Run& run, const Explanation& explanation);

}  // namespace assay
