#pragma once

#include <string>
#include <vector>

#include "runner/attempt.h"
#include "runner/cache_files.h"

namespace assay {

// Fetches and saves the suite's caches. They only save time, so whatever goes wrong is a note.
class Caches {
 public:
  explicit Caches(const Attempt& attempt) : attempt_(attempt) {}

  // Call it in the suite's folder, before `setup` can change a key file.
  void Restore();
  void SaveMissed() const;

 private:
  struct Entry {
    std::string label;
    CacheFiles files;
  };

  // False when the platform has none that can be used.
  [[nodiscard]] bool Fetch(const Entry& entry) const;
  [[nodiscard]] Result<> Save(const Entry& entry, const Path& archive) const;
  void Log(const Entry& entry, std::string_view event) const;

  const Attempt& attempt_;
  std::vector<Entry> missed_;
};

}  // namespace assay
