#pragma once

#include "runner/attempt.h"

namespace assay {

// Puts the suite's `data` in the folder $ASSAY_TEST_DATA, as links to read-only files. kInvalid
// means that the data is at fault.
Result<> ProvideData(const Attempt& attempt);

}  // namespace assay
