#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "execution/executor.h"
#include "model/submission.h"
#include "platform/run_state.h"
#include "store/data_folder.h"

namespace assay {

// Told of each step of a run once it is durable.
using RunObserver = std::function<void(const Run&, const RunChanges&)>;

// Drives the runs that this process owns: it feeds each RunState, stores what changed before
// anyone is answered, and makes the executor match. For one thread.
//
// After a failed write, memory is ahead of the store. So every later call fails with the same
// error, and the runs end as those of a dead owner do.
class Platform {
 public:
  Platform(DataFolder& data, Executor& executor, const Clock& clock, RunObserver observer);

  // Refuses what could never start here.
  [[nodiscard]] Result<> Check(const Submission& submission) const;
  // Returns the run's id.
  Result<std::string> Submit(Submission submission);
  void CancelAll();

  // The runner's protocol. An unknown token is kLeaseLost.
  [[nodiscard]] bool HasLease(const std::string& token) const { return leases_.contains(token); }
  Result<Claim> ClaimShard(const std::string& token);
  Result<ListingReply> List(const std::string& token, const Listing& listing);
  Result<Batch> Ingest(const std::string& token, Report report);

  // Call it whenever a runner may have ended, and ten times a second.
  Result<> Reconcile();
  // Every run has its verdict, and every runner has gone.
  [[nodiscard]] bool Idle() const { return runs_.empty(); }
  [[nodiscard]] std::vector<const RunState*> LiveRuns() const;

 private:
  struct Lease {
    RunState* run = nullptr;
    int attempt = 0;
    TimePoint renewed;
    std::optional<TimePoint> asked_to_stop;
  };

  Result<Lease*> Renew(const std::string& token);
  void ReconcileLeases();
  Result<> ReconcileRun(RunState& run);
  Result<> StartShards(RunState& run);
  Result<> Persist(RunState& run);
  Result<> KeepFirstFailure(Result<> outcome);

  DataFolder& data_;
  Executor& executor_;
  const Clock& clock_;
  RunObserver observer_;
  std::vector<std::unique_ptr<RunState>> runs_;  // Oldest first.
  std::map<std::string, Lease> leases_;          // By token, until the runner has gone.
  Result<> health_;
};

}  // namespace assay
