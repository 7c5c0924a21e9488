#include "store/blob_store.h"

#include <fcntl.h>

#include <limits>

namespace assay {

Result<> FolderBlobStore::Append(const std::string& key, std::string_view bytes) {
  const Path path = root_ / key;
  ASSAY_TRY(MakeFolder(path.parent_path()));
  const Descriptor file = ASSAY_TRY(OpenFile(path, O_WRONLY | O_CREAT | O_APPEND));
  return WriteAll(file, bytes, path);
}

Result<std::string> FolderBlobStore::Read(const std::string& key) {
  if (!Exists(root_ / key)) return "";
  return ReadFile(root_ / key, std::numeric_limits<std::size_t>::max());
}

std::string ShardLogKey(const std::string& run_id, int shard_attempt) {
  return Format("logs/{}/{}.log", run_id, shard_attempt);
}

}  // namespace assay
