#pragma once

#include <map>
#include <stdexcept>
#include <string>

#include "model/config.h"
#include "store/store.h"
#include "story.h"
#include "timeline.h"

namespace assay::faults {

struct BrokenPromise : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Holds the stored record against what really happened. Throws BrokenPromise.
class Promises {
 public:
  Promises(Store& store, const Config& config, const Stories& stories, const Timeline& timeline)
      : store_(store), config_(config), stories_(stories), timeline_(timeline) {}

  // After every step. `reconciled` says that the leader has just looked at every run.
  void Check(bool reconciled);
  // Once every run has ended.
  void CheckLogs();

  [[nodiscard]] bool AllEnded() const;
  [[nodiscard]] const RunRecord* RecordOf(const Story& story) const;

 private:
  struct Seen {
    RunRecord record;
    std::int64_t revision = -1;
    std::optional<Duration> unexplained_since;
  };

  void ReadWhatChanged();
  void Reread(const std::string& run_id, std::int64_t revision);
  void CheckSharing() const;
  void CheckWait(const Story& story, Seen& seen) const;

  Store& store_;
  const Config& config_;
  const Stories& stories_;
  const Timeline& timeline_;
  std::map<std::string, Seen> seen_;  // By suite.
  std::int64_t rows_written_ = -1;
};

}  // namespace assay::faults
