#pragma once

#include "runner/attempt.h"

namespace assay {

// Tells the platform, before any of the suite's own code runs, what the source is and which
// variables from outside the suite could change what is tested.
void ReportProvenance(const Attempt& attempt);

}  // namespace assay
