#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/enum_names.h"
#include "sql/database.h"

namespace assay {

enum class FileKind : std::uint8_t { kBundle, kCache, kArtifact, kLog, kPart };
constexpr auto NamesOf(FileKind /*tag*/) {
  return std::to_array<std::string_view>({"bundle", "cache", "artifact", "log", "part"});
}

struct FileName {
  std::string tenant;
  FileKind kind = FileKind::kBundle;
  std::string name;    // A bundle's is "sha256:HEX". Up to 1,024 bytes of UTF-8.
  std::string run_id;  // These two for artifacts, logs and parts.
  int shard_attempt = 0;
};

struct StoredFile {
  FileName name;
  std::string blob;
  std::int64_t bytes = 0;
  TimePoint used;
};

// Which blob holds which file. A blob is written before its entry and deleted after it.
class FileIndex {
 public:
  explicit FileIndex(Database& database) : database_(database) {}

  // False, with nothing changed, when the name is taken.
  Result<bool> Add(const StoredFile& file);
  Result<std::optional<StoredFile>> Find(const FileName& name);
  // Marks it as used, which keeps a bundle or a cache from expiring. False if there is none.
  Result<bool> Touch(const FileName& name, TimePoint now);
  // Records that an account has uploaded a bundle, which shows that it has the content.
  Result<> AddUploader(const FileName& bundle, const std::string& account);
  Result<bool> HasUploaded(const FileName& bundle, const std::string& account);
  // By shard attempt and name.
  Result<std::vector<StoredFile>> OfRun(const std::string& run_id, FileKind kind);
  // The caches whose names are `folder`, a slash and more.
  Result<std::vector<StoredFile>> CachesIn(const std::string& tenant, const std::string& folder);
  // Calls `each`, which may not use the database, for every file.
  Result<> ForEach(const std::function<void(const StoredFile&)>& each);
  // Least recently used first.
  Result<std::vector<StoredFile>> CachesUsedBefore(TimePoint time, std::int64_t limit);
  // Those that no run or schedule names.
  Result<std::vector<StoredFile>> SpareBundlesUsedBefore(TimePoint time, std::int64_t limit);
  // Takes the entry out and leaves its blob to be deleted. False, with nothing changed, if it has
  // been used since it was read, or is a bundle that a run or a schedule names.
  Result<bool> Release(const StoredFile& file);

 private:
  Database& database_;
};

}  // namespace assay
