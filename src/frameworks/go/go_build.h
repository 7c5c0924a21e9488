#pragma once

#include <optional>
#include <vector>

#include "frameworks/go/go_package.h"

namespace assay {

// Runs the user's command with a hook in place of each test program. A package that does not build
// becomes a suite error. Nothing when the shard must end.
std::optional<std::vector<GoPackage>> BuildGoPackages(Shard& shard);

}  // namespace assay
