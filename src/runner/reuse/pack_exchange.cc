#include "runner/reuse/pack_exchange.h"

#include "base/text.h"
#include "features/reuse/rules/pack_format.h"

namespace assay::reuse {
namespace {

// Bodies are most of a pack, and the older packs that do not fit are left out.
constexpr std::size_t kMaxFetchedBytes = 3 * kMaxPackBytes;

Result<std::string> Fetch(const Attempt& attempt, std::string_view target, std::size_t limit) {
  const Path file = attempt.site.NewFile("pack");
  const Result<> fetched = attempt.files.Download(target, file, attempt.claim.lease_length,
                                                  static_cast<std::int64_t>(limit));
  Result<std::string> bytes = fetched ? ReadFile(file, limit) : std::unexpected(fetched.error());
  RemoveTree(file);
  return bytes;
}

}  // namespace

FetchedPacks FetchPacks(const Attempt& attempt) {
  const auto note = [&](const Error& error) {
    attempt.reporter.Note("some earlier results cannot be reused: " + error.message);
  };
  FetchedPacks fetched;
  const Result<std::string> lines = Fetch(attempt, kReuseRoute, kMaxFetchedBytes);
  if (!lines) note(lines.error());
  std::size_t room = kMaxFetchedBytes;
  for (const std::string_view line : Split(lines ? std::string_view(*lines) : "", '\n')) {
    if (line.empty()) continue;
    const std::string_view name = line.substr(0, line.find(' '));
    const bool is_own = line.ends_with(" own");
    const Result<std::string> bytes = Fetch(attempt, WithQuery(kReuseRoute, "pack", name), room);
    // Another run may have replaced it meanwhile.
    if (!bytes && bytes.error().code != ErrorCode::kNotFound) note(bytes.error());
    if (!bytes) continue;
    room -= bytes->size();
    if (is_own) fetched.own.emplace_back(name);
    if (Result<Pack> pack = DecodePack(*bytes)) {
      fetched.pack.Append(std::move(*pack), !is_own);
    } else {
      note({.message = "their file is not used, since " + pack.error().message});
    }
  }
  return fetched;
}

Result<> UploadPack(const Attempt& attempt, const Pack& pack,
                    const std::vector<std::string>& replaces) {
  const Path file = attempt.site.NewFile("pack");
  ASSAY_TRY(WriteFile(file, EncodePack(pack)));
  return attempt.files.Upload(WithQuery(kReuseRoute, "replaces", Join(replaces, ",")), file,
                              attempt.claim.lease_length);
}

}  // namespace assay::reuse
