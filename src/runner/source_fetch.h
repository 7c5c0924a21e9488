#pragma once

#include <optional>

#include "runner/attempt.h"

namespace assay {

// Puts the code in the scratch folder, and makes the suite's folder in it the current one. If it
// cannot, it returns how the attempt ends.
std::optional<Finish> FetchSource(const Source& source, const Attempt& attempt);

}  // namespace assay
