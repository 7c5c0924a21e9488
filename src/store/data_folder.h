#pragma once

#include <memory>

#include "store/blob_store.h"
#include "store/run_locks.h"
#include "store/store.h"

namespace assay {

// Everything that the embedded platform keeps.
struct DataFolder {
  std::unique_ptr<Store> store;
  std::unique_ptr<BlobStore> blobs;
  RunLocks locks;

  // Creates it if need be.
  static Result<DataFolder> Open(const Path& folder);
  static bool ExistsAt(const Path& folder);
};

}  // namespace assay
