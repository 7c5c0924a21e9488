#include "runner/part_archive.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/text.h"
#include "runner/masked_copy.h"
#include "source/bundle.h"

namespace assay {
namespace {

// Long enough for an object store to come back.
constexpr Duration kWaitForPart = std::chrono::minutes(1);
constexpr std::size_t kMaxIndexBytes = 256U << 20U;

// Paths are bytes, so the index ends each with a NUL: the root, then each path after + or -.
std::string IndexOf(const Path& root, const TreeChanges& changes) {
  std::string index = root.native() + '\0';
  for (const std::string& path : changes.written) index += '+' + path + '\0';
  for (const std::string& path : changes.deleted) index += '-' + path + '\0';
  return index;
}

// Runners that one command has started pass their parts through its temporary folder, so that the
// data folder keeps none. Empty on a server.
Path SharedPlace(const Attempt& attempt, int owner, int number) {
  const Path shared = EnvironmentVariable(kRunnerSharedVariable);
  return shared.empty() ? shared : shared / Format("{}-{}-{}", attempt.claim.run_id, owner, number);
}

bool StaysInside(std::string_view path) {
  return std::ranges::none_of(Split(path, '/'), [](std::string_view name) {
    return name.empty() || name == "." || name == ".." || IsToolFolder(name);
  });
}

// A test that is still running may change its file, so the bundle is made from a copy.
Result<> CopyForPart(const SecretMask& mask, const Path& from, const Path& to) {
  std::error_code error;
  const std::filesystem::file_status status = symlink_status(from, error);
  if (is_symlink(status) || mask.empty()) {
    copy(from, to, std::filesystem::copy_options::copy_symlinks, error);
  } else {
    ASSAY_TRY(CopyMasked(mask, from, to));
    permissions(to, status.permissions(), error);
  }
  if (error)
    return Fail(ErrorCode::kUnavailable, "cannot copy {}: {}", from.native(), error.message());
  return {};
}

}  // namespace

Result<> UploadPart(const Attempt& attempt, int number, const Path& root,
                    const TreeChanges& changes, const Path& natives) {
  const Path folder = attempt.site.NewFile("part");
  ASSAY_TRY(MakeFolder(folder));
  std::vector<BundleItem> items = {{.name = "index", .file = folder / "index"}};
  if (!natives.empty()) items.push_back({.name = "natives", .file = natives});
  TreeChanges packed{.deleted = changes.deleted};
  for (const std::string& path : changes.written) {
    const Path copy = folder / std::to_string(items.size());
    const Result<> copied = CopyForPart(attempt.reporter.mask(), root / path, copy);
    std::error_code ignored;
    // One that has just gone is among the next part's deletions.
    if (!copied && !exists(symlink_status(root / path, ignored))) continue;
    ASSAY_TRY(copied);
    items.push_back({.name = "files/" + path, .file = copy});
    packed.written.push_back(path);
  }
  ASSAY_TRY(WriteFile(folder / "index", IndexOf(root, packed)));

  const Path shared = SharedPlace(attempt, attempt.claim.attempt, number);
  const Path archive = shared.empty() ? folder / "archive" : shared;
  ASSAY_TRY(MakeFolder(archive.parent_path()));
  Result<> sent = PackBundle(items, archive);
  std::error_code ignored;
  if (sent && std::cmp_greater(file_size(archive, ignored), kMaxUploadBytes))
    sent = Invalid("the files are over the limit of {}", FormatMemory(kMaxUploadBytes));
  if (sent && shared.empty()) {
    sent = attempt.files.Upload(WithQuery(kPartRoute, "number", std::to_string(number)), archive,
                                attempt.claim.lease_length);
  }
  RemoveTree(folder);
  return sent;
}

Result<FetchedPart> FetchPart(const Attempt& attempt, int owner, int number) {
  const Path shared = SharedPlace(attempt, owner, number);
  const Path download = attempt.site.NewFile("part");
  const Path folder = attempt.site.NewFile("unpacked");
  if (shared.empty()) {
    ASSAY_TRY(attempt.files.Download(Format("{}?attempt={}&number={}", kPartRoute, owner, number),
                                     download, kWaitForPart));
  }
  ASSAY_TRY(UnpackBundle(shared.empty() ? download : shared, folder));
  RemoveTree(download);
  FetchedPart part{.natives = folder / "natives", .files = folder / "files"};
  std::error_code ignored;
  for (const Path& own : {part.natives, part.files, folder / "index"}) {
    if (is_symlink(own, ignored)) return Invalid("a part's {} is a link", own.filename().native());
  }

  const std::string index = ASSAY_TRY(ReadFile(folder / "index", kMaxIndexBytes));
  for (const std::string_view entry : Split(index, '\0')) {
    if (entry.empty()) continue;
    if (part.origin.empty()) {
      part.origin = entry;
    } else if (!StaysInside(entry.substr(1))) {
      return Invalid("a part names '{}', which is outside the source", Clip(entry.substr(1), 200));
    } else {
      (entry.front() == '+' ? part.changes.written : part.changes.deleted)
          .emplace_back(entry.substr(1));
    }
  }
  return part;
}

Result<> CheckWritable(const Path& root, const std::string& path) {
  if (!StaysInside(path)) return Invalid("'{}' is not in the source tree", Clip(path, 200));
  std::error_code ignored;
  for (Path above = Path(path).parent_path(); !above.empty(); above = above.parent_path()) {
    if (is_symlink(root / above, ignored))
      return Invalid("'{}' would be written through a symbolic link", Clip(path, 200));
  }
  return {};
}

Result<> InstallFile(const FetchedPart& part, const std::string& path, const Path& root) {
  std::error_code error;
  const Path from = part.files / path;
  const Path to = root / path;
  ASSAY_TRY(CheckWritable(root, path));
  ASSAY_TRY(CheckWritable(part.files, path));
  RemoveTree(to);
  if (!exists(symlink_status(from, error))) return {};
  ASSAY_TRY(MakeFolder(to.parent_path()));
  rename(from, to, error);
  if (error) copy(from, to, std::filesystem::copy_options::copy_symlinks, error);
  if (error) return Fail(ErrorCode::kUnavailable, "cannot write {}: {}", path, error.message());
  return {};
}

}  // namespace assay
