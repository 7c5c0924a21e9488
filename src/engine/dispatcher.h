#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "model/protocol.h"

namespace assay {

struct DispatchOptions {
  int shards = 1;
  bool fail_fast = false;
  std::vector<UnitIndex>
      priority_prefix;   // The first units of the groups that go before the longest.
  bool pooled = false;   // One taker shares out each batch, so that batch is in order of length.
  bool ordered = false;  // Each worker gets one batch, in the plan's order.
  bool repeats = false;  // Units run many times on purpose, so replays are not limited.
  int reuser = 0;        // The shard that holds the reused units from the start.
};

// Owns the remaining work of a run, and hands it to shards as they free up, longest group first.
//
// A group is with one shard at a time, and keeps its order. Work that has been handed out before
// goes only to a runner that has done nothing else, so that a retry meets a fresh process. It
// comes after a replay of its group, until the group's replays add up to its own length. So a file
// with many crashes resumes in linear time.
class Dispatcher {
 public:
  // `plan` must outlive it.
  Dispatcher(const Plan& plan, DispatchOptions options);

  // Keeps the next free group for a shard that is starting, so that it does not start for
  // nothing. Fixed shards always have theirs.
  void Reserve(int shard);
  // The shard will not start again.
  void Retire(int shard);

  // `batch_overhead` is what starting a process costs, as far as is known.
  Batch Take(int shard, Duration batch_overhead = {});
  // Takes a unit out of a shard's hand for good.
  void Settle(int shard, UnitIndex unit);
  // Takes a unit out of a shard's hand, to be run again among `batch_limit` units at most.
  void Return(int shard, UnitIndex unit, std::optional<std::uint32_t> batch_limit = {});
  // The shard's process has ended, and its hand is empty. If `fresh`, its next one may take
  // retries.
  void Release(int shard, bool fresh = true);
  // Queues every settled unit again, except those that crash, for a main process that has not seen
  // their results.
  void Reopen();
  // False if that was so already.
  bool NeverReplay(UnitIndex unit) { return std::exchange(units_[unit].replayable, false); }

  // In the order that they run.
  [[nodiscard]] std::vector<UnitIndex> AssignedUnits(int shard) const;
  [[nodiscard]] bool Holds(int shard, UnitIndex unit) const;
  [[nodiscard]] std::optional<int> HolderOf(UnitIndex unit) const;
  // The shards that have taken work since their last Release.
  [[nodiscard]] std::vector<int> Holders() const;
  // Whether every unit is settled.
  [[nodiscard]] bool Done() const { return waiting_ + assigned_ == 0; }
  [[nodiscard]] bool HasAssignedWork() const { return assigned_ > 0; }
  [[nodiscard]] bool HasWorkWaiting() const { return waiting_ > 0; }
  [[nodiscard]] bool HasReservation(int shard) const;
  // How many more runners would find work, beyond those with a reservation.
  [[nodiscard]] std::size_t FreeGroups() const;

 private:
  static constexpr int kNobody = -1;
  static constexpr std::uint32_t kUnlimited = UINT32_MAX;

  struct UnitState {
    std::uint32_t group = 0;
    std::uint32_t batch_limit = kUnlimited;
    int holder = kNobody;
    bool pending = false;
    bool replayable = true;
  };
  struct Group {
    std::vector<UnitIndex> units;
    Duration cost{};                   // Of the units that were pending when it was queued.
    std::uint32_t place = kUnlimited;  // In the opening.
    std::uint32_t pending = 0;
    std::uint32_t assigned = 0;
    std::size_t replayed = 0;
    bool exclusive = false;
    bool handed_before = false;
  };
  struct Queue {
    // By place in the opening, then negated cost, then plan order.
    std::set<std::tuple<std::uint32_t, Duration, std::uint32_t>> groups;
    Duration cost{};

    [[nodiscard]] std::uint32_t next() const { return std::get<2>(*groups.begin()); }
  };
  struct Shard {
    std::optional<std::uint32_t> reserved;
    std::vector<std::uint32_t> held;
    bool fresh = true;
  };
  struct BatchBudget {
    Duration cost{};
    std::size_t groups = 1;
  };

  // Makes room for a shard that is first heard of now.
  Shard& ShardAt(int shard);
  void AddSteps(std::uint32_t index, int shard, Batch& batch, std::uint32_t& taken,
                std::uint32_t& limit);
  void HoldForReuse(std::uint32_t index);
  void Enqueue(std::uint32_t group);
  std::uint32_t Pop(Queue& queue);
  std::vector<std::uint32_t> ChooseGroups(Shard& shard, Duration batch_overhead);
  std::vector<std::uint32_t> PopBatch(Queue& queue, Duration batch_overhead);
  [[nodiscard]] BatchBudget BatchBudgetFor(const Queue& queue, Duration batch_overhead) const;
  [[nodiscard]] BatchBudget LevelShare(const Queue& queue) const;
  [[nodiscard]] bool OnlyExclusiveWorkIsLeft() const;
  void ReleaseFinishedGroups(Shard& shard);

  const Plan& plan_;
  DispatchOptions options_;
  std::vector<UnitState> units_;
  std::vector<Group> groups_;
  std::vector<Shard> shards_;
  Queue first_;
  Queue again_;
  std::deque<std::uint32_t> exclusive_;
  std::optional<std::uint32_t> running_alone_;  // An exclusive group.
  std::size_t waiting_ = 0;                     // These two count units.
  std::size_t assigned_ = 0;
  int served_ = 0;  // Batches of first-time work.
};

}  // namespace assay
