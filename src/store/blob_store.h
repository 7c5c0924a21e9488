#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "base/result.h"

namespace assay {

// Bytes that are too many for the database, by a key that looks like a relative path.
class BlobStore {
 public:
  virtual ~BlobStore() = default;
  virtual Result<> Append(const std::string& key, std::string_view bytes) = 0;
  // Empty for a key that was never written.
  virtual Result<std::string> Read(const std::string& key) = 0;
};

class FolderBlobStore final : public BlobStore {
 public:
  explicit FolderBlobStore(Path root) : root_(std::move(root)) {}
  Result<> Append(const std::string& key, std::string_view bytes) override;
  Result<std::string> Read(const std::string& key) override;

 private:
  Path root_;
};

std::string ShardLogKey(const std::string& run_id, int shard_attempt);

}  // namespace assay
