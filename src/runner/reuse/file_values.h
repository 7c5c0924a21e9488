#pragma once

#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/glob.h"
#include "features/reuse/rules/pack.h"
#include "features/reuse/rules/places.h"
#include "runner/trace/file_state.h"

namespace assay::reuse {

// The paths that an adapter has called its framework's caches.
class CachePaths {
 public:
  CachePaths(std::span<const std::string> globs, const Places& places);
  [[nodiscard]] bool Cover(std::string_view path) const;

 private:
  struct Pattern {
    Glob glob;
    // Where the tree itself lies in such a cache, as under another pytest: the part that holds it.
    std::string spared;
  };
  std::vector<Pattern> patterns_;
};

// Gives paths their values as inputs.
class FileValues {
 public:
  using Digests = std::unordered_map<std::string, KnownDigest>;

  // It reads and adds to `digests`. Both must outlive it.
  FileValues(const Places& places, Digests& digests) : places_(places), digests_(digests) {}

  // Each of these fails if a file cannot be read, or is too large.
  Result<std::string> ValueOf(const std::string& path, InputKind aspect,
                              const trace::FileState& state, std::span<const std::string> names,
                              const CachePaths& caches);
  Result<std::string> DigestOf(const std::string& path, const trace::FileState& state,
                               InputKind aspect = InputKind::kContent);

  // Returns the value that an input has now. It is empty if that cannot be told.
  std::string Present(const Input& input, const CachePaths& caches);
  // How many bytes it has read that it will not need to read again, with a page for each file.
  [[nodiscard]] std::int64_t learnt() const { return learnt_; }

 private:
  const Places& places_;
  Digests& digests_;
  Digests recent_;  // Of files that are too new for their stamps to be trusted in a later run.
  std::int64_t learnt_ = 0;
};

}  // namespace assay::reuse
