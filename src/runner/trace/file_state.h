#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::trace {

// What a path leads to at one moment.
struct FileState {
  std::uint32_t mode = 0;  // Zero if nothing is there.
  std::string link;        // Its text, if the path itself is a symbolic link.
  std::uint64_t inode = 0;
  std::int64_t bytes = 0;
  std::int64_t changed = 0;  // In nanoseconds. These two are set for a regular file alone.
  std::int64_t modified = 0;

  bool operator==(const FileState&) const = default;
  [[nodiscard]] bool exists() const { return mode != 0 || !link.empty(); }
  [[nodiscard]] bool is_file() const;
  [[nodiscard]] bool is_folder() const;

  static FileState Of(const std::string& path);
};

// Returns the names in a folder, sorted. Each folder's ends with a slash.
std::vector<std::string> NamesIn(const std::string& folder);

}  // namespace assay::trace
