#pragma once

#include <string>
#include <vector>

#include "blobs/blob_store.h"
#include "store/store.h"

namespace assay {

// The packs of reusable results that one run may read and write. They are kept as caches, so they
// have the scopes of caches, and retention removes them in the same way.
class PackFiles {
 public:
  PackFiles(Store& store, BlobStore& blobs, const Run& run, TimePoint now);

  // Returns the lines that kReuseRoute describes, and removes the packs that serve no longer.
  Result<std::string> List();
  Result<FileDescriptor> Open(const std::string& pack);
  // `replaces` names the packs whose entries the new one holds too, with commas between.
  Result<> Keep(const Path& file, const std::string& replaces);

 private:
  // Returns a scope's packs that runs may read, newest first.
  Result<std::vector<StoredFile>> Sweep(const std::string& folder);

  Store& store_;
  BlobStore& blobs_;
  const Run& run_;
  TimePoint now_;
  std::vector<std::string> folders_;  // Of the scopes that it reads. It writes to the first.
};

}  // namespace assay
