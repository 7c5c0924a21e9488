#pragma once

#include "runner/attempt.h"

namespace assay {

// Checks out one commit, with no history, in the current folder: the same one in every shard of the
// run. A failure of git is kInvalid.
Result<> CheckOutFromGit(const Source& source, const Attempt& attempt);

}  // namespace assay
