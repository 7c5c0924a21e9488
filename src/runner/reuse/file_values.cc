#include "runner/reuse/file_values.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"
#include "features/reuse/rules/jars.h"
#include "features/reuse/rules/variables.h"
#include "runner/reuse/program_image.h"
#include "runner/source_tree.h"
#include "runner/trace/sockets.h"

namespace assay::reuse {
namespace {

constexpr std::int64_t kMaxInputBytes = std::int64_t{4} << 30U;
constexpr std::int64_t kMaxJarBytes = 128U << 20U;
// Some file systems stamp files this coarsely, so a newer file could change and keep its stamp.
constexpr FileTime kStampGrain = 2'000'000'000;
constexpr std::string_view kAbsent = "-";

bool MatchesItOrInside(const Glob& glob, std::string_view path) {
  path.remove_prefix(1);
  return glob.Matches(path) || glob.Matches(Format("{}/_", path));
}

Result<std::string> DigestOfJar(const std::string& path) {
  return Sha256::Of(WithoutEntryTimes(ASSAY_TRY(ReadFile(path, kMaxJarBytes))));
}

}  // namespace

CachePaths::CachePaths(std::span<const std::string> globs, const Places& places) {
  for (std::string_view text : globs) {
    if (text.starts_with('/')) text.remove_prefix(1);
    Pattern& pattern = patterns_.emplace_back(Pattern{.glob = Glob(text)});
    const std::string tree = places.tree + '/';
    for (std::size_t end = 0; (end = tree.find('/', end + 1)) != std::string::npos;) {
      if (!MatchesItOrInside(pattern.glob, tree.substr(0, end))) continue;
      pattern.spared = tree.substr(0, std::min(tree.find('/', end + 1), tree.size() - 1) + 1);
      break;
    }
  }
}

bool CachePaths::Cover(std::string_view path) const {
  return std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
    return (pattern.spared.empty() || !path.starts_with(pattern.spared)) &&
           MatchesItOrInside(pattern.glob, path);
  });
}

Result<std::string> FileValues::DigestOf(const std::string& path, const trace::FileState& state,
                                         InputKind aspect) {
  const bool is_run = aspect == InputKind::kProgram;
  const std::string key = is_run ? "run " + path : path;
  std::string stamp =
      Format("{} {} {} {}", state.inode, state.bytes, state.changed, state.modified);
  for (const Digests* digests : {&digests_, &recent_}) {
    const auto known = digests->find(key);
    if (known != digests->end() && known->second.stamp == stamp) return known->second.digest;
  }
  if (state.bytes > kMaxInputBytes) return Invalid("is over 4 GiB");
  const FileTime now = FileTimeNow();
  const bool is_jar = IsBuiltJar(places_.NameOf(path)) && state.bytes <= kMaxJarBytes;
  const Result<std::string> whole = [&] {
    if (is_run) return DigestOfProgram(path);
    return is_jar ? DigestOfJar(path) : Sha256::OfFile(path);
  }();
  if (trace::FileState::Of(path) != state) return Invalid("was changed while tests ran");
  // A test cannot read it either.
  std::string digest = whole ? whole->substr(0, 32) : "unreadable";
  if (!whole && access(path.c_str(), R_OK) == 0) return Invalid("cannot be read");
  const bool lasts = now - state.changed > kStampGrain && !path.starts_with(places_.scratch);
  constexpr int kPage = 4096;
  if (lasts) learnt_ += state.bytes + kPage;
  if (whole && now > state.changed)
    (lasts ? digests_ : recent_)[key] = {.stamp = std::move(stamp), .digest = digest};
  return digest;
}

Result<std::string> FileValues::ValueOf(const std::string& path, InputKind aspect,
                                        const trace::FileState& state,
                                        std::span<const std::string> names,
                                        const CachePaths& caches) {
  if (!state.exists()) return std::string(kAbsent);
  // Of the permissions, only the owner's are the same in every checkout.
  std::string value = Format("{:o}", state.mode & (S_IFMT | S_IRWXU));
  if (!state.link.empty()) value += Format(" to {}", places_.Portable(state.link));
  if (aspect == InputKind::kListing) {
    std::string kept;
    for (const std::string_view name : names) {
      const std::string_view plain = name.substr(0, name.find('/'));
      if (!IsCacheFolder(plain) && !caches.Cover(Format("{}/{}", path, plain)))
        kept.append(name).push_back('\0');
    }
    return Format("{} {}", value, FactDigest(kept));
  }
  if (aspect == InputKind::kPresence) return value;
  if (S_ISFIFO(state.mode)) return Invalid("is a named pipe");
  return state.is_file() ? Format("{} {}", value, ASSAY_TRY(DigestOf(path, state, aspect))) : value;
}

std::string FileValues::Present(const Input& input, const CachePaths& caches) {
  if (input.kind == InputKind::kFreePort) {
    const auto sockets =
        trace::SocketsOnPort(static_cast<int>(ParseInteger(input.name).value_or(0)));
    return sockets && sockets->empty() ? "free" : "";
  }
  const InputKind aspect = input.kind == InputKind::kSource ? InputKind::kContent : input.kind;
  // Of two paths, each that exists must have the value.
  std::string present(kAbsent);
  for (const std::string& path : places_.PathsOf(input.name)) {
    const std::string value =
        ValueOf(path, aspect, trace::FileState::Of(path),
                aspect == InputKind::kListing ? trace::NamesIn(path) : std::vector<std::string>(),
                caches)
            .value_or("");
    if (value != kAbsent && (present == kAbsent || value != input.value)) present = value;
  }
  return present;
}

}  // namespace assay::reuse
