#include "server/runner_files.h"

#include <algorithm>

#include "api/replies.h"
#include "base/crypto.h"
#include "base/text.h"
#include "features/auth/rules/trust.h"
#include "features/reuse/pack_files.h"
#include "model/artifact.h"
#include "model/limits.h"
#include "model/protocol.h"
#include "store/files.h"

namespace assay {
namespace {

Transfer GetFirstOf(BlobStore& blobs, std::vector<FileName> names) {
  return [&blobs, names = std::move(names)](Store& store, const Path& /*upload*/) -> Result<Reply> {
    for (const FileName& name : names) {
      if (ASSAY_TRY(store.files().Touch(name, SystemClock().Now()))) {
        return FileReply(ASSAY_TRY(OpenKeptFile(store, blobs, name)));
      }
    }
    return Fail(ErrorCode::kNotFound, "there is no such file");
  };
}

Result<> CheckRoomForArtifact(Store& store, const FileName& name) {
  const auto kept = ASSAY_TRY(store.files().OfRun(name.run_id, FileKind::kArtifact));
  const auto is_sibling = [&](const StoredFile& file) {
    return file.name.shard_attempt == name.shard_attempt && file.name.name != name.name;
  };
  if (std::ranges::count_if(kept, is_sibling) < kMaxArtifacts) return {};
  return Invalid("a shard attempt may keep {} at most", Plural(kMaxArtifacts, "artifact"));
}

Transfer Put(BlobStore& blobs, FileName name) {
  return [&blobs, name = std::move(name)](Store& store, const Path& upload) -> Result<Reply> {
    if (name.kind == FileKind::kArtifact) ASSAY_TRY(CheckRoomForArtifact(store, name));
    ASSAY_TRY(KeepFile(store, blobs, name, upload, SystemClock().Now()));
    return Reply{.body = "{}"};
  };
}

// Only the run's own runners can name its parts.
Result<FileName> PartName(const Run& run, std::string_view attempt, std::string_view number) {
  const std::int64_t owner = ParseInteger(attempt).value_or(0);
  const std::int64_t place = ParseInteger(number).value_or(-1);
  if (owner < 1 || owner > INT32_MAX || place < 0 || place > kMaxParts)
    return Invalid("expected an attempt from 1, and a number from 0 to {}",
                   WithThousands(kMaxParts));
  return FileName{.tenant = run.tenant,
                  .kind = FileKind::kPart,
                  .name = std::to_string(place),
                  .run_id = run.id,
                  .shard_attempt = static_cast<int>(owner)};
}

// Programs that were built in one image may not work in another.
FileName CacheName(const Run& run, const std::string& scope, const std::string& key) {
  std::string name = key;
  for (const std::string& part :
       {scope, RepositoryKey(run.origin.repository), run.suite.name, run.suite.image})
    name += Sha256::Of(part);
  return {.tenant = run.tenant, .kind = FileKind::kCache, .name = Sha256::Of(name)};
}

Result<Transfer> CacheTransfer(BlobStore& blobs, const Run& run, const std::string& key,
                               bool gets) {
  if (key.size() != 64 || !IsCommitId(key)) return Invalid("key: expected 64 hex digits");
  const CacheScopes scopes = CacheScopesOf(run);
  if (!gets) return Put(blobs, CacheName(run, scopes.writes, key));
  std::vector<FileName> names;
  names.reserve(scopes.reads.size());
  for (const std::string& scope : scopes.reads) names.push_back(CacheName(run, scope, key));
  return GetFirstOf(blobs, std::move(names));
}

Result<Transfer> PackTransfer(BlobStore& blobs, const Run& run, const Request& head) {
  if (!run.suite.reuse.enabled) return Invalid("this run does not use `reuse`");
  return [&blobs, run, puts = head.method == "PUT", pack = head.Query("pack"),
          replaces = head.Query("replaces")](Store& store, const Path& upload) -> Result<Reply> {
    PackFiles packs(store, blobs, run, SystemClock().Now());
    if (!pack.empty() && !puts) return FileReply(ASSAY_TRY(packs.Open(pack)));
    if (!puts) return Reply{.body = ASSAY_TRY(packs.List())};
    ASSAY_TRY(packs.Keep(upload, replaces));
    return Reply{.body = "{}"};
  };
}

}  // namespace

Result<Transfer> RunnerTransfer(BlobStore& blobs, const Run& run, int attempt,
                                const Request& head) {
  const bool gets = head.method == "GET";
  const bool puts = head.method == "PUT";
  if (gets && head.path == kSourceRoute) {
    return GetFirstOf(
        blobs, {{.tenant = run.tenant, .kind = FileKind::kBundle, .name = run.source.bundle}});
  }
  if ((gets || puts) && head.path == kCacheRoute)
    return CacheTransfer(blobs, run, head.Query("key"), gets);
  if ((gets || puts) && head.path == kReuseRoute) return PackTransfer(blobs, run, head);
  if ((gets || puts) && head.path == kPartRoute) {
    FileName name = ASSAY_TRY(PartName(run, gets ? head.Query("attempt") : std::to_string(attempt),
                                       head.Query("number")));
    return gets ? GetFirstOf(blobs, {std::move(name)}) : Put(blobs, std::move(name));
  }
  if (!puts || head.path != kArtifactRoute)
    return Fail(ErrorCode::kNotFound, "there is no such route");
  std::string name = head.Query("name");
  if (!IsArtifactName(name))
    return Invalid("name: expected a relative path with no .., of up to 1,024 bytes of UTF-8");
  return Put(blobs, {.tenant = run.tenant,
                     .kind = FileKind::kArtifact,
                     .name = std::move(name),
                     .run_id = run.id,
                     .shard_attempt = attempt});
}

}  // namespace assay
