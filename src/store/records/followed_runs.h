#pragma once

#include "model/feedback.h"
#include "store/sql/database.h"

namespace assay {

class FollowedRuns {
 public:
  explicit FollowedRuns(Database& database) : database_(database) {}

  Result<> Put(const FollowedRun& run);
  Result<> Delete(std::int64_t number);
  Result<> DeleteOlderThan(TimePoint time);

  Result<std::optional<FollowedRun>> Find(const std::string& run_id);
  Result<std::optional<FollowedRun>> At(std::int64_t number);
  // The numbers of those whose run has ended, has learnt its commit or is gone since Put.
  Result<std::vector<std::int64_t>> Changed(std::int64_t limit);
  Result<std::vector<FollowedRun>> OfCommit(const std::string& repository,
                                            const std::string& commit);
  // By their first run, the latest first.
  Result<std::vector<std::string>> CommitsOf(const std::string& repository,
                                             std::int64_t pull_request);

 private:
  Database& database_;
};

}  // namespace assay
