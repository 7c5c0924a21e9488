#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::reuse {

enum class Area : std::uint8_t {
  kUnseen,     // The kernel's own files, the runner's, and caches that every tool keeps.
  kTree,       // The source tree.
  kTemporary,  // Temporary folders and the user's cache, where a test may leave files.
  kElsewhere,
};

// Names paths so that an input means the same in another checkout, or on another machine.
// All folders are absolute, with no slash at the end.
struct Places {
  std::string tree;
  std::string scratch;          // The runner's.
  std::string shard_temporary;  // The first shard's TEST_TMPDIR.
  std::vector<std::string> temporary;

  [[nodiscard]] Area AreaOf(std::string_view path) const;
  // A path in the tree is named from the tree's root.
  [[nodiscard]] std::string NameOf(std::string_view path) const;
  // Returns the paths that a name stands for here. One outside the tree may have been reached from
  // the tree, so where the tree has moved it has two.
  [[nodiscard]] std::vector<std::string> PathsOf(std::string_view name) const;
  // Replaces the tree and the scratch folder in a text, such as a variable's value.
  [[nodiscard]] std::string Portable(std::string text) const;
};

bool IsInTree(std::string_view name);
// Returns a name as users read it.
std::string_view Shown(std::string_view name);
// Whether a folder of this name holds only what follows from other files.
bool IsCacheFolder(std::string_view name);

}  // namespace assay::reuse
