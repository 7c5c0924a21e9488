#include "store/shard_logs.h"

#include <unistd.h>

#include <algorithm>

#include "store/disk.h"
#include "store/files.h"

namespace assay {
namespace {

FileName LogName(const Run& run, int shard_attempt) {
  return {.tenant = run.tenant,
          .kind = FileKind::kLog,
          .name = "output",
          .run_id = run.id,
          .shard_attempt = shard_attempt};
}

Result<std::string> ReadFromChunks(Store& store, const Run& run, int shard_attempt,
                                   std::int64_t offset) {
  std::string text;
  ASSAY_TRY(store.database().Query(
      "SELECT end_offset, chunk FROM log_chunks WHERE run = (SELECT key FROM runs WHERE id = ?) "
      "AND shard_attempt = ? AND end_offset > ? ORDER BY end_offset",
      {run.id, shard_attempt, offset}, [&](Row& row) {
        const auto wanted = static_cast<std::size_t>(row.Integer() - offset);
        const std::string_view chunk = row.View();
        text += chunk.substr(chunk.size() - std::min(wanted, chunk.size()));
      }));
  return text;
}

}  // namespace

// The file is entered before the chunks go, and they go all at once. So the chunks, if there are
// any, are the whole answer, and if they have gone the file is there.
Result<std::string> ReadShardLog(Store& store, BlobStore& blobs, const Run& run, int shard_attempt,
                                 std::int64_t offset) {
  offset = std::max<std::int64_t>(offset, 0);
  std::string text = ASSAY_TRY(ReadFromChunks(store, run, shard_attempt, offset));
  if (!text.empty()) return text;
  const auto file = ASSAY_TRY(store.files().Find(LogName(run, shard_attempt)));
  if (!file || offset >= file->bytes) return text;
  const Descriptor content = ASSAY_TRY(blobs.Get(file->blob));
  if (lseek(content.get(), offset, SEEK_SET) < 0) return SystemError("read " + file->blob);
  ASSAY_TRY(ReadRest(content, file->blob, [&](std::string_view more) {
    text += more;
    return Result<>();
  }));
  return text;
}

Result<> MoveLogsToBlobs(Store& store, BlobStore& blobs, const Run& run, const Path& spool) {
  const Run stored = ASSAY_TRY(store.GetRun(run.id));
  if (!stored.verdict) return Invalid("run {} has not ended, so its logs may grow", run.id);
  const std::vector<int> attempts = ASSAY_TRY(store.database().All(
      "SELECT DISTINCT shard_attempt FROM log_chunks WHERE run = ?", {stored.number}, &Row::Int));
  if (attempts.empty()) return {};

  const ScratchFolder scratch = ASSAY_TRY(ScratchFolder::In(spool));
  const Path file = scratch.path() / "log";
  for (const int attempt : attempts) {
    const std::string text = ASSAY_TRY(ReadFromChunks(store, stored, attempt, 0));
    if (text.empty()) continue;  // Another server has just moved it.
    ASSAY_TRY(WriteFile(file, text));
    ASSAY_TRY(KeepFile(store, blobs, LogName(stored, attempt), file, SystemClock().Now()));
    ASSAY_TRY(store.database().Execute("DELETE FROM log_chunks WHERE run = ? AND shard_attempt = ?",
                                       {stored.number, attempt}));
  }
  return {};
}

}  // namespace assay
