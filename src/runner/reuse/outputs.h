#pragma once

#include <span>

#include "base/files.h"
#include "features/reuse/rules/pack.h"

// The files that a reused unit would have left in the source tree.
namespace assay::reuse {

// `path` is relative to `tree`. Fails for a file that is too large, or of another kind.
Result<StoredOutput> ReadOutput(const Path& tree, const std::string& path);
// It never writes outside the tree, or through a link.
Result<> RestoreOutputs(const Path& tree, std::span<const StoredOutput> outputs);

}  // namespace assay::reuse
