#pragma once

#include <optional>
#include <set>
#include <vector>

#include "base/result.h"
#include "model/protocol.h"

namespace assay {

// One start of one shard, with what is known of it only while the run is going.
struct AttemptState {
  ShardAttempt record;
  std::string lease;
  std::string key;
  std::optional<Finish> termination;  // From MarkTerminating.
  bool displaced = false;
  bool withdrawn = false;
  bool ended_from_outside = false;
  bool troubled = false;  // It failed, or a test failed in it.
  std::int64_t last_sequence = 0;
  bool may_skip_ahead = false;  // Renewals are not stored, so a successor has not heard of them.
  std::int64_t log_bytes = 0;
  bool sent_unconfirmed = false;
  Batch last_reply;
  bool asked = false;  // For work, whether or not there was any.
  bool took_work = false;
  bool progressed = false;
  bool listed_other_tests = false;
  TimePoint batch_started;
  Duration time_in_batch_tests{};
  std::set<int> sections;  // Those that it has listed.
};

// The tries of one shard.
struct ShardState {
  int tries = 0;
  int live_attempt = 0;  // Zero when there is none.
  int fruitless_tries = 0;
  std::vector<Cause> false_starts;  // The latest tries, if they failed before taking any work.
  bool retired = false;
};

struct LiveAttempt {
  const ShardAttempt* record = nullptr;
  std::string_view lease;
  std::string_view key;  // The digest of the token that its pod chose.
};

// A run's shard attempts, by their number from 1, and the shards that they are tries of. It also
// keeps the run's clock, which stands still while no attempt is working.
class Attempts {
 public:
  Attempts(int shards, bool sole, TimePoint submitted)
      : shards_(sole ? 1 : shards), sole_(sole), last_busy_(submitted) {}

  AttemptState& operator[](int number) { return attempts_.at(number - 1); }
  const AttemptState& operator[](int number) const { return attempts_.at(number - 1); }
  auto begin() { return attempts_.begin(); }
  auto end() { return attempts_.end(); }
  [[nodiscard]] int count() const { return static_cast<int>(attempts_.size()); }
  // One for each runner that may run at once.
  [[nodiscard]] const std::vector<ShardState>& shards() const { return shards_; }
  // Whether one runner has all the shards, as its workers.
  [[nodiscard]] bool sole() const { return sole_; }
  [[nodiscard]] int live() const { return live_; }
  // The live ones that are not pending.
  [[nodiscard]] int working() const { return working_; }

  [[nodiscard]] std::vector<LiveAttempt> Live() const;
  // Returns how many live ones have not been preempted.
  [[nodiscard]] int Staying() const;
  // Fails with kLeaseLost once the attempt has ended.
  [[nodiscard]] Result<> CheckLive(int number) const;
  // Returns the newest one that ended badly, or null.
  [[nodiscard]] const ShardAttempt* LastFailed() const;
  // Returns the nodes that the next attempt should avoid, the worst first.
  [[nodiscard]] std::vector<std::string> TroubledNodes(const std::string& cluster) const;
  // Each is empty while the clock is in the other state.
  [[nodiscard]] std::optional<TimePoint> Deadline(Duration timeout) const;
  [[nodiscard]] std::optional<TimePoint> WaitingSince() const;

  void SetShardCount(int count) { shards_.resize(count); }
  void GiveEachShardARunner(int shards);
  void Add(const ShardAttempt& record, std::string lease);
  // A pending attempt has started to work.
  void BeginWork(TimePoint now);
  void End(AttemptState& attempt, const Finish& finish, TimePoint now);
  // Counts an ended attempt against its shard, and returns whether that shard is given up.
  // `stalled` says that no other attempt will do the work that this one left.
  bool ReviewShard(const AttemptState& attempt, Ending ending, bool stalled, int retries);
  void MoveTimes(Duration by);

 private:
  std::vector<AttemptState> attempts_;
  std::vector<ShardState> shards_;
  bool sole_;
  int live_ = 0;
  int working_ = 0;
  std::optional<TimePoint> first_start_;
  TimePoint last_busy_;
  Duration paused_{};
};

// Returns whose fault an ending is, or nothing for one that is no failure.
std::optional<Cause> CauseOf(Ending ending);

// Returns how an attempt really ended, which may differ from what it or its executor `told`.
Finish ActualFinish(const AttemptState& attempt, const Finish& told, bool run_is_stopping,
                    bool holds_work);

}  // namespace assay
