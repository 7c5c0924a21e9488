#include "frameworks/maven/maven_build.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>

#include "base/crypto.h"
#include "base/glob.h"
#include "model/limits.h"

namespace assay {
namespace {

bool IsOlderThan(const Path& path, Duration age) {
  std::error_code error;
  const auto written = last_write_time(path, error);
  return !error && std::filesystem::file_time_type::clock::now() - written > age;
}

}  // namespace

Result<SharedBuild> SharedBuild::Enter(const Path& root, const Claim& claim) {
  const Path builds = root / ".assay" / "maven";
  ASSAY_TRY(MakeFolder(builds));
  Descriptor lock = ASSAY_TRY(OpenFile(builds, O_RDONLY));
  if (flock(lock.get(), LOCK_EX) != 0) return SystemError("lock " + builds.native());
  ASSAY_TRY(WriteFile(builds / ".gitignore", "*\n"));

  const std::vector<FolderEntry> entries = ASSAY_TRY(ListFolder(builds));
  for (const FolderEntry& entry : entries) {
    if (IsOlderThan(builds / entry.name,
                    std::max<Duration>(std::chrono::hours(48), claim.suite.timeout)))
      RemoveTree(builds / entry.name);
  }
  Path folder = builds / Sha256::Of(claim.run_id).substr(0, 16);
  // Another platform's run may once have had the same id.
  if (IsOlderThan(folder, claim.suite.timeout)) RemoveTree(folder);
  ASSAY_TRY(MakeFolder(folder));
  return SharedBuild(std::move(lock), std::move(folder));
}

std::optional<std::string> SharedBuild::Recall() const {
  Result<std::string> listing = ReadFile(folder_ / "listing", kMaxListingRequestBytes);
  if (!listing) return std::nullopt;
  return std::move(*listing);
}

// Whole or not at all: a part would pass for a smaller suite.
Result<> SharedBuild::Remember(std::string_view listing) const {
  const Path draft = folder_ / "listing.new";
  ASSAY_TRY(WriteFile(draft, listing));
  if (rename(draft.c_str(), (folder_ / "listing").c_str()) != 0)
    return SystemError("rename " + draft.native());
  return {};
}

}  // namespace assay
