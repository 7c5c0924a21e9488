#pragma once

#include "cli/views/console.h"
#include "results/run_record.h"

namespace assay {

// Failures first, then flakes and missing tests, then the time and the verdict.
void PrintSummary(const Console& console, const RunRecord& record, TimePoint now);

}  // namespace assay
