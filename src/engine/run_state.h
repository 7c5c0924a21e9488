#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "base/result.h"
#include "engine/attempts.h"
#include "engine/framework_starts.h"
#include "engine/handouts.h"
#include "engine/journal_entry.h"
#include "engine/planner.h"
#include "engine/run_book.h"
#include "engine/run_conclusion.h"
#include "engine/sections.h"
#include "engine/waivers.h"
#include "model/protocol.h"

namespace assay {

// One run from submission to verdict, as a state machine with no I/O and no clock. Its plan
// grows by a section for each new listing. On one machine a sole runner starts the command once,
// and its workers are the shards; otherwise each shard has a runner, and one of them closes.
// Shard attempts are known by their number. After each step the owner stores TakeChanges(), whose
// journal is enough for a successor to reach the same state.
class RunState {
 public:
  explicit RunState(RunInputs inputs);
  RunState(const RunState&) = delete;
  RunState& operator=(const RunState&) = delete;
  ~RunState() = default;

  [[nodiscard]] const Run& run() const { return run_; }
  [[nodiscard]] bool stopping() const { return book_.stopping(); }
  [[nodiscard]] const Attempts& attempts() const { return attempts_; }
  [[nodiscard]] const ShardAttempt& attempt(int number) const { return attempts_[number].record; }
  // The clock of `timeout` stands still while no shard is running.
  [[nodiscard]] std::optional<TimePoint> deadline() const {
    return attempts_.Deadline(run_.suite.timeout);
  }
  // When it was submitted, or took the last step of its journal.
  [[nodiscard]] TimePoint last_step() const { return book_.last_step(); }

  // Needed before the tests are listed, and before the verdict.
  void SetHistory(History history) { planner_.SetHistory(std::move(history)); }
  // Needed before the tests are listed.
  void SetFailureHistory(FailureHistory failures) {
    planner_.SetFailureHistory(std::move(failures));
  }
  // The tenant's, as they are now. It warns of those that expire soon.
  void SetQuarantines(std::vector<Quarantine> entries, const QuarantineRules& rules, TimePoint now);
  void SetWaiting(std::string reason, int position) {
    book_.SetWaiting(std::move(reason), position);
  }
  void Admit(TimePoint now);
  // Restates each of its times after the calendar has jumped, so that every duration stays true.
  void MoveTimes(Duration by);

  // How many more shard attempts would find work now.
  [[nodiscard]] int ShardsWanted() const { return static_cast<int>(ShardsToStart().size()); }
  // The first of them. Asking changes nothing.
  [[nodiscard]] std::optional<ShardAttempt> NextAttempt(TimePoint now) const;
  void Start(const ShardAttempt& attempt, std::string lease);

  // It preempts every attempt. The run may get its next cluster once they have ended.
  void Unplace(const std::string& reason, TimePoint now);
  void Place(const std::string& cluster, TimePoint now);

  // An attempt in a pod is pending until the pod joins. Joining again with the same key is no
  // error.
  Result<> Join(int attempt, const std::string& key, const std::string& node,
                const std::string& pod, TimePoint now);
  // Its pod is not about to start, so the work that was kept for it is free for others.
  void ReleaseReservation(int attempt, TimePoint now);
  [[nodiscard]] bool IsNeedless(int attempt) const;
  // Ends one whose runner has not begun, at no charge.
  void Withdraw(int attempt, std::string reason, TimePoint now);
  // What the cluster knows of a loss, which is more than the runner does. It may come before the
  // loss or after it.
  void MarkTerminating(int attempt, const Finish& termination, bool displaced, TimePoint now);
  void SeePod(int attempt, const std::string& node, const std::string& image, TimePoint now);

  // What a runner asks. Each may be repeated, and fails with kLeaseLost once the attempt has ended.
  [[nodiscard]] Result<Claim> ClaimFor(int attempt, TimePoint now) const;
  Result<Pin> PinCommit(int attempt, const Pin& seen, TimePoint now);
  Result<ListingReply> List(int attempt, const Listing& listing, TimePoint now) {
    return planner_.List(attempt, listing, now);
  }
  Result<Batch> Apply(int attempt, Report report, TimePoint now);

  // Ends an attempt, unless it has ended already.
  void End(int attempt, const Finish& finish, TimePoint now);
  // The attempt gets no more work, and what it holds when it ends comes back at no charge.
  void Preempt(int attempt, std::string reason, TimePoint now);
  // No more work is handed out. The first reason is kept.
  void Stop(std::string reason, TimePoint now);
  void Cancel(std::string reason, TimePoint now) { conclusion_.Cancel(std::move(reason), now); }

  // Gives the run its verdict if nothing is running and nothing more will start.
  void ConcludeIfOver(TimePoint now);
  // Nothing when there is nothing to store.
  std::optional<RunChanges> TakeChanges(TimePoint now);

 private:
  friend class JournalReplay;

  [[nodiscard]] std::vector<int> ShardsToStart() const;
  [[nodiscard]] Progress ProgressAt(TimePoint now) const;
  void KeepProvenance(const Report& report);
  void Waive(Observation& observation, TimePoint now);
  void Close(AttemptState& attempt, const Finish& finish, TimePoint now);

  // Each refers only to those above it.
  RunBook book_;
  Run& run_ = book_.run();
  Attempts attempts_;
  Sections sections_;
  FrameworkStarts starts_;
  Planner planner_;
  Handouts handouts_{book_, attempts_, sections_, planner_};
  RunConclusion conclusion_{book_, attempts_, sections_, planner_, starts_};
  Waivers waivers_;
  int built_by_ = 0;
  bool isolate_ = false;
  std::string left_because_;
};

}  // namespace assay
