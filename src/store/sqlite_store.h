#pragma once

#include <memory>

#include "base/files.h"
#include "store/store.h"

namespace assay {

// Creates the file if need be, and migrates it. The caller keeps two processes from doing so at
// once.
Result<std::unique_ptr<Store>> OpenSqliteStore(const Path& path);

}  // namespace assay
