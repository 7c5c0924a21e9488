#include "runner/full_disk.h"

#include <sys/statvfs.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace assay {
namespace {

// A process that dies gives back its own temporary files.
constexpr std::uint64_t kLeastFreeBytes = 1U << 20U;

constexpr auto kComplaints = std::to_array<std::string_view>({
    "no space left on device", "disk quota exceeded",
    "database or disk is full",            // SQLite, which holds coverage.py's data.
    "no usable temporary directory found"  // Python, when it could write in none.
});

bool HasNoRoom(const char* folder) {
  struct statvfs disk{};
  if (statvfs(folder, &disk) != 0 || (disk.f_flag & ST_RDONLY) != 0) return false;
  // A total of zero means that the file system sets no limit.
  return (disk.f_blocks > 0 && disk.f_bavail * disk.f_frsize < kLeastFreeBytes) ||
         (disk.f_files > 0 && disk.f_favail == 0);
}

}  // namespace

bool IsDiskFull(const Environment& environment) {
  const auto named_by = [&](const char* variable) {
    const auto folder = environment.find(variable);
    return folder == environment.end() ? "/tmp" : folder->second.c_str();
  };
  return HasNoRoom(".") || HasNoRoom(named_by("TEST_TMPDIR")) || HasNoRoom(named_by("TMPDIR"));
}

bool TellsOfFullDisk(std::string_view output) {
  const std::string text = Lowercase(output);
  return std::ranges::any_of(kComplaints,
                             [&](std::string_view complaint) { return text.contains(complaint); });
}

}  // namespace assay
