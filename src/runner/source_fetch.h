#pragma once

#include "runner/attempt.h"

namespace assay {

// Puts the code in the scratch folder, and makes the suite's folder in it the current one.
// kInvalid means that the source is at fault, and any other code that the platform is.
Result<> FetchSource(const Source& source, const Attempt& attempt);

}  // namespace assay
