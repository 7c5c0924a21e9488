#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "control/estimates.h"
#include "model/run.h"

namespace assay {

struct RunFilter {
  std::string id_prefix;
  std::string suite;
  bool unfinished_only = false;
  std::int64_t limit = -1;  // None when negative.
};

// Says why a shard must wait, given what all live shards have reserved.
using AdmissionCheck = std::function<std::optional<std::string>(const Resources& used)>;

// The record of all runs. Several processes may have it open; each uses it from one thread.
// A call that writes is one transaction, and its success means that it is durable. Results are
// only ever added. Every call may fail with kUnavailable.
class Store {
 public:
  virtual ~Store() = default;

  // False, with nothing changed, when the id is taken.
  virtual Result<bool> CreateRun(const Run& run) = 0;
  // Fails with kNotFound for an unknown run, and with kInvalid once the run has its verdict.
  virtual Result<> Commit(const Run& run, const RunChanges& changes) = 0;
  // Records the attempt and reserves its resources until it is committed as ended, unless `check`
  // gives a reason to wait. No two callers are shown the same free capacity.
  virtual Result<std::optional<std::string>> Admit(const Run& run, const ShardAttempt& attempt,
                                                   const AdmissionCheck& check) = 0;
  // Leaves word for the run's owner.
  virtual Result<> RequestCancel(const std::string& run_id) = 0;
  virtual Result<bool> CancelRequested(const std::string& run_id) = 0;

  // Every read inside `read` sees the same moment.
  virtual Result<> Snapshot(const std::function<Result<>()>& read) = 0;
  // Newest first.
  virtual Result<std::vector<Run>> ListRuns(const RunFilter& filter) = 0;
  // These five fail with kNotFound for an unknown run.
  virtual Result<Run> GetRun(const std::string& run_id) = 0;
  virtual Result<std::vector<PlannedUnit>> GetUnits(const std::string& run_id) = 0;
  virtual Result<std::vector<ShardAttempt>> GetAttempts(const std::string& run_id) = 0;
  virtual Result<std::vector<Setback>> GetSetbacks(const std::string& run_id) = 0;
  // In order, and without their output.
  virtual Result<std::vector<TestResult>> GetResults(const std::string& run_id) = 0;
  virtual Result<std::string> GetOutput(const std::string& run_id, std::int64_t sequence) = 0;
  virtual Result<History> GetHistory(const std::string& tenant, const std::string& suite) = 0;
};

}  // namespace assay
