#pragma once

#include <string>

#include "store/blob_store.h"
#include "store/store.h"

// A log is committed in chunks with its run's results, so it is as durable as they are and needs
// no bucket to be up. Once the run has ended it moves to a blob.
namespace assay {

// All of it from byte `offset` on, wherever it is now. Empty if nothing was logged.
Result<std::string> ReadShardLog(Store& store, BlobStore& blobs, const Run& run, int shard_attempt,
                                 std::int64_t offset = 0);

// Safe to repeat after a failure. `spool` is a folder for temporary files.
Result<> MoveLogsToBlobs(Store& store, BlobStore& blobs, const Run& run, const Path& spool);

}  // namespace assay
