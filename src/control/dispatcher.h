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
  std::vector<UnitIndex> opening;  // The first units of the groups that go before the longest.
};

// Owns the remaining work of a run, and hands it to shards as they free up, longest group first.
//
// A group is with one shard at a time, and keeps its order. Work that has been handed out before
// goes only to a runner that has done nothing else, so that a retry meets a fresh process.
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
  // The shard's runner has ended, and its hand is empty.
  void Release(int shard);
  // False if that was so already.
  bool NeverReplay(UnitIndex unit) { return std::exchange(units_[unit].replayable, false); }

  // In the order that they run.
  [[nodiscard]] std::vector<UnitIndex> Hand(int shard) const;
  [[nodiscard]] bool Holds(int shard, UnitIndex unit) const;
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
    std::uint32_t in_hand = 0;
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
  struct Appetite {
    Duration cost{};
    std::size_t groups = 1;
  };

  void Enqueue(std::uint32_t group);
  std::uint32_t Pop(Queue& queue);
  std::vector<std::uint32_t> ChooseGroups(Shard& shard, Duration batch_overhead);
  std::vector<std::uint32_t> PopBatch(Queue& queue, Duration batch_overhead);
  [[nodiscard]] Appetite AppetiteFor(const Queue& queue, Duration batch_overhead) const;
  [[nodiscard]] Appetite LevelShare(const Queue& queue) const;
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
  bool exclusive_is_running_ = false;
};

}  // namespace assay
