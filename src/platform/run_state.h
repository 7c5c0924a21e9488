#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "base/result.h"
#include "control/dispatcher.h"
#include "control/estimates.h"
#include "model/protocol.h"
#include "results/ledger.h"

namespace assay {

struct RunInputs {
  Run run;
  History history;
  std::optional<std::vector<UnitKey>> selection;  // For a partial run.
  int most_shards = 1;                            // For `shards: auto`.
};

// One run from submission to verdict, as a state machine with no I/O and no clock. It joins the
// dispatcher, which knows who has what, to the ledger, which knows what has been proved.
// Shard attempts are known by their number. After each step the owner stores TakeChanges().
class RunState {
 public:
  explicit RunState(RunInputs inputs);
  RunState(const RunState&) = delete;
  RunState& operator=(const RunState&) = delete;
  ~RunState() = default;

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] bool stopping() const { return !run_.stopped_because.empty(); }
  [[nodiscard]] std::optional<TimePoint> deadline() const;
  [[nodiscard]] Progress GetProgress(TimePoint now) const;

  // The shard attempt that should start now, if there is one. Asking changes nothing.
  [[nodiscard]] std::optional<ShardAttempt> NextAttempt(TimePoint now) const;
  void Start(const ShardAttempt& attempt);
  void SetWaitingFor(std::string reason);

  // What a runner asks. Each may be repeated, and fails with kLeaseLost once the attempt has ended.
  [[nodiscard]] Result<Claim> ClaimFor(int attempt, TimePoint now) const;
  Result<ListingReply> List(int attempt, const Listing& listing, TimePoint now);
  Result<Batch> Apply(int attempt, Report report, TimePoint now);
  [[nodiscard]] bool IsRepeat(int attempt, const Report& report) const;

  // Ends an attempt, unless it has ended already.
  void End(int attempt, const Finish& finish, TimePoint now);
  // No more work is handed out. The first reason is kept.
  void Stop(std::string reason);
  void Cancel();
  // Gives the run its verdict if nothing is running and nothing more will start.
  void ConcludeIfOver(TimePoint now);

  // Nothing when there is nothing to store.
  std::optional<RunChanges> TakeChanges();

 private:
  struct Attempt {
    ShardAttempt record;
    std::int64_t last_sequence = 0;
    Batch last_reply;
    bool asked = false;
    bool took_work = false;
    bool progressed = false;
    bool hopeless = false;
    TimePoint batch_started;
    Duration time_in_batch_tests{};
  };
  struct Shard {
    int tries = 0;
    int live_attempt = 0;  // Zero when there is none.
    int fruitless_tries = 0;
    std::vector<Cause> false_starts;  // The latest tries, if they failed before taking any work.
    bool retired = false;
  };
  struct Work {
    Work(Plan frozen, DispatchOptions options, int retries);
    Plan plan;
    Dispatcher dispatcher;
    Ledger ledger;
  };

  [[nodiscard]] Result<> CheckLive(int attempt) const;
  [[nodiscard]] std::optional<int> ShardToStart() const;
  void Freeze(const Listing& listing, Duration start_up);
  void Ingest(Attempt& attempt, Report& report, Work& work);
  void CollectResults(Work& work);
  Batch HandOut(Attempt& attempt, Work& work, TimePoint now);
  void Follow(NextStep step, int shard, UnitIndex unit, std::optional<std::uint32_t> limit = {});
  void TakeBack(const Attempt& attempt, Ending ending, Work& work);
  void ReviewShard(const Attempt& attempt, Ending ending);
  void AddError(SuiteError error);
  void AddNote(std::string note);
  void StopIfFailingFast();
  void Measure(const Work& work);

  Run run_;
  History history_;
  std::optional<std::vector<UnitKey>> selection_;
  int most_shards_;
  std::unique_ptr<Work> work_;  // Null until the tests are listed.
  std::vector<Attempt> attempts_;
  std::vector<Shard> shards_;
  int stop_after_failures_ = 0;
  bool cancelled_ = false;
  Duration estimate_total_{};
  Duration estimate_done_{};
  TimePoint frozen_at_;
  RunChanges changes_;
  bool changed_ = false;
};

}  // namespace assay
