#pragma once

#include <string>
#include <vector>

#include "features/reuse/rules/pack.h"
#include "runner/attempt.h"

namespace assay::reuse {

struct FetchedPacks {
  Pack pack;                     // All of them in one, not yet tidy.
  std::vector<std::string> own;  // The names of those that this run may replace.
};

// Downloads the packs that the run may read. One that cannot be read is left out, with a note.
FetchedPacks FetchPacks(const Attempt& attempt);

Result<> UploadPack(const Attempt& attempt, const Pack& pack,
                    const std::vector<std::string>& replaces);

}  // namespace assay::reuse
