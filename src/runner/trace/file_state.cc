#include "runner/trace/file_state.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

namespace assay::trace {
namespace {

std::int64_t Nanoseconds(const timespec& time) {
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

}  // namespace

bool FileState::is_file() const { return S_ISREG(mode); }
bool FileState::is_folder() const { return S_ISDIR(mode); }

FileState FileState::Of(const std::string& path) {
  FileState state;
  struct stat facts{};
  if (lstat(path.c_str(), &facts) != 0) return state;
  if (S_ISLNK(facts.st_mode)) {
    std::error_code ignored;
    state.link = std::filesystem::read_symlink(path, ignored);
    if (stat(path.c_str(), &facts) != 0) return state;
  }
  state.mode = facts.st_mode;
  if (!state.is_file()) return state;
  state.inode = facts.st_ino;
  state.bytes = facts.st_size;
  state.changed = Nanoseconds(facts.st_ctim);
  state.modified = Nanoseconds(facts.st_mtim);
  return state;
}

std::vector<std::string> NamesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    names.push_back(entry->path().filename().native() + (entry->is_directory(ignored) ? "/" : ""));
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace assay::trace
