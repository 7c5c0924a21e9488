#pragma once

#include <optional>

#include "runner/attempt.h"

namespace assay {

// Puts the suite's `data` in the folder $ASSAY_TEST_DATA, as links to read-only files. Returns how
// the attempt must end if that fails.
std::optional<Finish> ProvideData(const Attempt& attempt);

}  // namespace assay
