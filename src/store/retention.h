#pragma once

#include "blobs/blob_store.h"
#include "model/config.h"
#include "store/store.h"

namespace assay {

struct Expired {
  std::int64_t runs = 0;
  std::int64_t files = 0;
};

// Deletes what is past its age, and then the oldest until the rest is within the size. It works in
// small transactions, and may stop early: call it again while it deletes something. While
// blobs cannot be deleted it fails, having done the rest, and a later call deletes them.
Result<Expired> Expire(Store& store, BlobStore& blobs, const Retention& retention, TimePoint now);

// Deletes a batch of the blobs that no file names, and returns how many.
Result<std::int64_t> DeleteLooseBlobs(Database& database, BlobStore& blobs, TimePoint now);

// Takes one run out of the record at once. The next Expire deletes its rows and blobs.
Result<> ReleaseRun(Store& store, const std::string& run_id);

}  // namespace assay
