#include "features/reuse/pack_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/crypto.h"
#include "base/text.h"
#include "features/auth/rules/trust.h"
#include "model/protocol.h"
#include "store/files.h"
#include "store/retention.h"

namespace assay {
namespace {

// A pack's file is named FOLDER/PACK/RUN/REPLACED, and the folder stands for a suite and a scope.
enum PackPart : std::uint8_t { kPackName = 1, kPackRun, kPackReplaces };

std::string_view PartOf(const StoredFile& file, PackPart part) {
  return Split(file.name.name, '/').at(part);
}

std::string PackFolder(const Run& run, std::string_view scope, bool has_secrets) {
  std::string name = has_secrets ? "secrets" : "";
  const std::string repository = RepositoryKey(run.origin.repository);
  for (const std::string_view part :
       std::initializer_list<std::string_view>{scope, repository, run.suite.name})
    name += Sha256::Of(part);
  return "reuse-" + Sha256::Of(name).substr(0, 32);
}

}  // namespace

PackFiles::PackFiles(Store& store, BlobStore& blobs, const Run& run, TimePoint now)
    : store_(store), blobs_(blobs), run_(run), now_(now) {
  // What a run with secrets has made may tell of them, so it serves only other such runs.
  const bool has_secrets = run.trusted && (!run.suite.secrets.empty() || !run.environment.empty());
  const CacheScopes scopes = run.on_server ? CacheScopesOf(run) : CacheScopes();
  folders_ = {PackFolder(run, scopes.writes, has_secrets)};
  for (const std::string& scope : scopes.reads) {
    if (scope != scopes.writes) folders_.push_back(PackFolder(run, scope, has_secrets));
  }
}

Result<std::vector<StoredFile>> PackFiles::Sweep(const std::string& folder) {
  std::vector<StoredFile> all = ASSAY_TRY(store_.files().CachesIn(run_.tenant, folder));
  std::ranges::sort(all, std::greater<>(), &StoredFile::used);
  std::vector<StoredFile> usable;
  std::vector<StoredFile> spent;
  std::set<std::string, std::less<>> replaced;
  for (StoredFile& file : all) {
    const Result<Run> writer = store_.GetRun(std::string(PartOf(file, kPackRun)));
    if (!writer && writer.error().code != ErrorCode::kNotFound)
      return std::unexpected(writer.error());
    if (writer && !writer->verdict) continue;
    const bool is_sound = writer && writer->errors.empty();
    for (const std::string_view name : Split(is_sound ? PartOf(file, kPackReplaces) : "", ','))
      replaced.emplace(name);
    const bool serves =
        is_sound && !replaced.contains(PartOf(file, kPackName)) && usable.size() < kMaxPacks;
    (serves ? usable : spent).push_back(std::move(file));
  }
  for (const StoredFile& file : spent) ASSAY_TRY(store_.files().Release(file));
  // With no server there is no housekeeping.
  if (!spent.empty() && !run_.on_server)
    ASSAY_TRY(DeleteLooseBlobs(store_.database(), blobs_, now_));
  return usable;
}

Result<std::string> PackFiles::List() {
  std::string lines;
  for (const std::string& folder : folders_) {
    for (const StoredFile& file : ASSAY_TRY(Sweep(folder))) {
      lines +=
          Format("{} {}\n", PartOf(file, kPackName), folder == folders_.front() ? "own" : "shared");
    }
  }
  return lines;
}

Result<FileDescriptor> PackFiles::Open(const std::string& pack) {
  for (const std::string& folder : folders_) {
    const auto found =
        ASSAY_TRY(store_.files().CachesIn(run_.tenant, Format("{}/{}", folder, pack)));
    if (!found.empty()) return OpenKeptFile(store_, blobs_, found.front().name);
  }
  return Fail(ErrorCode::kNotFound, "there is no such pack");
}

Result<> PackFiles::Keep(const Path& file, const std::string& replaces) {
  static const RE2 kNames("([0-9a-f]{10}(,[0-9a-f]{10})*)?");
  if (!RE2::FullMatch(replaces, kNames) || Split(replaces, ',').size() > kMaxPacks)
    return Invalid("replaces: expected the names of up to {} packs, with commas between",
                   kMaxPacks);
  const std::string name = Format("{}/{}/{}/{}", folders_.front(), RandomHex(5), run_.id, replaces);
  return KeepFile(store_, blobs_, {.tenant = run_.tenant, .kind = FileKind::kCache, .name = name},
                  file, now_);
}

}  // namespace assay
