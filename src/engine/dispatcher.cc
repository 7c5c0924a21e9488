#include "engine/dispatcher.h"

#include <algorithm>
#include <utility>

namespace assay {
namespace {

constexpr Duration kSlowStart = 250ms;
constexpr Duration kDearStart = 8s;

}  // namespace

Dispatcher::Dispatcher(const Plan& plan, DispatchOptions options)
    : plan_(plan),
      options_(std::move(options)),
      units_(plan.units.size()),
      shards_(options_.shards) {
  for (UnitIndex index = 0; index < plan.units.size(); ++index) {
    const PlannedUnit& unit = plan.units[index];
    if (unit.group == index) {
      units_[index].group = groups_.size();
      groups_.emplace_back();
    }
    units_[index].group = units_[unit.group].group;
    units_[index].pending = unit.selected;
    Group& group = groups_[units_[index].group];
    group.units.push_back(index);
    group.pending += unit.selected ? 1 : 0;
    waiting_ += unit.selected ? 1 : 0;
    group.exclusive |= unit.exclusive;
  }
  for (std::uint32_t place = 0; const UnitIndex first : options_.priority_prefix) {
    Group& group = groups_[units_.at(first).group];
    group.place = std::min(group.place, place++);
  }
  for (std::uint32_t group = 0; group < groups_.size(); ++group) {
    if (plan.units[groups_[group].units.front()].reason == RunReason::kReused) HoldForReuse(group);
    Enqueue(group);
  }
}

// If their holder is lost before it has reported them, they run as any others.
void Dispatcher::HoldForReuse(std::uint32_t index) {
  Group& group = groups_[index];
  for (const UnitIndex unit : group.units) {
    if (std::exchange(units_[unit].pending, false)) units_[unit].holder = options_.reuser;
  }
  group.assigned = std::exchange(group.pending, 0);
  group.handed_before = true;
  waiting_ -= group.assigned;
  assigned_ += group.assigned;
  ShardAt(options_.reuser).held.push_back(index);
}

Dispatcher::Shard& Dispatcher::ShardAt(int shard) {
  if (shard >= std::ssize(shards_)) shards_.resize(shard + 1);
  return shards_[shard];
}

void Dispatcher::Enqueue(std::uint32_t index) {
  Group& group = groups_[index];
  if (group.pending == 0) return;
  if (plan_.dispatch == Dispatch::kStatic) {
    shards_[index].reserved = index;
  } else if (group.exclusive) {
    exclusive_.push_back(index);
  } else {
    group.cost = {};
    for (const UnitIndex unit : group.units) {
      if (units_[unit].pending) group.cost += plan_.units[unit].estimate;
    }
    Queue& queue = group.handed_before ? again_ : first_;
    if (group.handed_before) group.place = kUnlimited;
    queue.groups.emplace(group.place, -group.cost, index);
    queue.cost += group.cost;
  }
}

std::uint32_t Dispatcher::Pop(Queue& queue) {
  const std::uint32_t group = queue.next();
  queue.groups.erase(queue.groups.begin());
  queue.cost -= groups_[group].cost;
  return group;
}

void Dispatcher::Reserve(int shard) {
  if (options_.shards > 1 && !options_.ordered && !first_.groups.empty())
    ShardAt(shard).reserved = Pop(first_);
}

void Dispatcher::Retire(int shard) {
  const auto reserved = std::exchange(ShardAt(shard).reserved, std::nullopt);
  if (reserved && plan_.dispatch != Dispatch::kStatic) Enqueue(*reserved);
}

// Big batches save start-ups, and small ones keep shards level when the estimates are wrong. So a
// batch is a fraction of what is left, by time and by number, and shrinks as the run ends.
Dispatcher::BatchBudget Dispatcher::BatchBudgetFor(const Queue& queue,
                                                   Duration batch_overhead) const {
  constexpr Duration kWorthARoundTrip = 50ms;
  constexpr int kFine = 8;
  constexpr int kCoarse = 2;
  // Lengths, as multiples of what it costs to start a process.
  constexpr int kStartsInABatch = 50;
  constexpr int kStartsInTheLastBatch = 8;
  const auto fraction = [&](int parts_for_each_shard) {
    const int parts = parts_for_each_shard * options_.shards;
    return BatchBudget{.cost = queue.cost / parts,
                       .groups = (queue.groups.size() + parts - 1) / parts};
  };
  if (options_.pooled) return {.cost = queue.cost, .groups = queue.groups.size()};
  if (options_.ordered) {
    const int left = std::max(options_.shards - served_, 1);
    return {.cost = queue.cost / left, .groups = queue.groups.size()};
  }
  // Under fail-fast a batch that cannot be cut short must be small.
  if (options_.fail_fast && plan_.dispatch != Dispatch::kPull) return fraction(kFine);
  if (options_.shards == 1) return fraction(1);
  if (plan_.dispatch == Dispatch::kPull) {
    const BatchBudget fine = fraction(kFine);
    return {.cost = std::min(fine.cost, kWorthARoundTrip), .groups = fine.groups};
  }
  if (batch_overhead <= Duration()) return fraction(kFine);
  const std::int64_t starts = fraction(1).cost / batch_overhead;
  if (starts < kStartsInTheLastBatch) {
    // With so dear a start, the last shard takes what the others leave, and none starts twice.
    if (const int left = options_.shards - served_; batch_overhead >= kDearStart && left > 0)
      return {.cost = queue.cost / left, .groups = queue.groups.size()};
    const BatchBudget level = LevelShare(queue);
    return {.cost = std::max(level.cost, batch_overhead), .groups = level.groups};
  }
  return fraction(
      static_cast<int>(std::clamp<std::int64_t>(starts / kStartsInABatch, kCoarse, kFine)));
}

// Of all that is unfinished, wherever it is. Also by number, since estimates leave out the time
// that a file takes to load.
Dispatcher::BatchBudget Dispatcher::LevelShare(const Queue& queue) const {
  BatchBudget all{.cost = queue.cost, .groups = queue.groups.size()};
  for (const Shard& shard : shards_) {
    for (const std::uint32_t group : shard.held) {
      if (groups_[group].assigned == 0) continue;
      all.cost += groups_[group].cost;
      ++all.groups;
    }
  }
  return {.cost = all.cost / options_.shards,
          .groups = (all.groups + options_.shards - 1) / options_.shards};
}

std::vector<std::uint32_t> Dispatcher::PopBatch(Queue& queue, Duration batch_overhead) {
  const BatchBudget budget = BatchBudgetFor(queue, batch_overhead);
  // A process may run its list in an order of its own, so the opening gets one to itself, unless
  // that is dear for so short a run.
  const bool opening_only =
      groups_[queue.next()].place != kUnlimited && plan_.dispatch != Dispatch::kPull &&
      !options_.pooled &&
      (batch_overhead < kSlowStart || queue.cost / options_.shards > 10 * batch_overhead);
  std::vector<std::uint32_t> chosen = {Pop(queue)};
  Duration cost = groups_[chosen.front()].cost;
  while (!queue.groups.empty() && chosen.size() < budget.groups) {
    const Group& next = groups_[queue.next()];
    cost += next.cost;
    if (cost > budget.cost || (opening_only && next.place == kUnlimited)) break;
    chosen.push_back(Pop(queue));
  }
  if (options_.pooled) return chosen;
  std::ranges::sort(chosen, {},
                    [this](std::uint32_t group) { return std::pair(groups_[group].place, group); });
  return chosen;
}

bool Dispatcher::OnlyExclusiveWorkIsLeft() const {
  return !exclusive_.empty() && first_.groups.empty() &&
         std::ranges::all_of(
             shards_, [](const Shard& shard) { return !shard.reserved && shard.held.empty(); });
}

std::vector<std::uint32_t> Dispatcher::ChooseGroups(Shard& shard, Duration batch_overhead) {
  if (running_alone_) return {};
  if (const auto reserved = shard.reserved) {
    if (!shard.fresh) return {};
    shard.reserved.reset();
    return {*reserved};
  }

  Queue& queue = shard.fresh && !again_.groups.empty() ? again_ : first_;
  if (options_.ordered && !shard.fresh) return {};
  if (!queue.groups.empty()) return PopBatch(queue, batch_overhead);

  // The last shard standing takes these, so nobody has to wait for a turn.
  if (!OnlyExclusiveWorkIsLeft() || (groups_[exclusive_.front()].handed_before && !shard.fresh)) {
    return {};
  }
  const std::uint32_t group = exclusive_.front();
  exclusive_.pop_front();
  running_alone_ = group;
  return {group};
}

// Adds the group's pending units, as far as their limits allow, each after those to replay.
void Dispatcher::AddSteps(std::uint32_t index, int shard, Batch& batch, std::uint32_t& taken,
                          std::uint32_t& limit) {
  // A small group can afford to be replayed often.
  constexpr std::size_t kFreeReplays = 32;
  Group& group = groups_[index];
  const bool replays = options_.repeats || group.replayed < group.units.size() + kFreeReplays;
  const std::size_t steps_before = batch.steps.size();
  std::size_t steps_needed = steps_before;
  for (const UnitIndex unit : group.units) {
    UnitState& state = units_[unit];
    if (!state.pending) {
      if (replays && state.replayable) batch.steps.push_back({.unit = unit, .replay = true});
      continue;
    }
    if (taken >= std::min(limit, state.batch_limit)) break;
    limit = std::min(limit, state.batch_limit);
    state.pending = false;
    state.holder = shard;
    --group.pending;
    ++group.assigned;
    ++taken;
    batch.steps.push_back({.unit = unit});
    steps_needed = batch.steps.size();
  }
  batch.steps.resize(steps_needed);
  group.replayed += steps_needed - steps_before - group.assigned;
}

Batch Dispatcher::Take(int shard_index, Duration batch_overhead) {
  Shard& shard = ShardAt(shard_index);
  ReleaseFinishedGroups(shard);
  Batch batch;
  std::uint32_t taken = 0;
  std::uint32_t limit = kUnlimited;
  for (const std::uint32_t index : ChooseGroups(shard, batch_overhead)) {
    Group& group = groups_[index];
    AddSteps(index, shard_index, batch, taken, limit);
    if (group.assigned == 0) {
      Enqueue(index);
      continue;
    }
    shard.held.push_back(index);
    shard.fresh &= group.handed_before && !options_.ordered;
    batch.repeated |= std::exchange(group.handed_before, true);
  }
  waiting_ -= taken;
  assigned_ += taken;
  if (taken > 0 && !batch.repeated) ++served_;
  if (options_.ordered) std::ranges::sort(batch.steps, {}, &Step::unit);
  return batch;
}

void Dispatcher::Settle(int shard, UnitIndex unit) {
  if (!Holds(shard, unit)) return;
  units_[unit].holder = kNobody;
  --groups_[units_[unit].group].assigned;
  --assigned_;
}

void Dispatcher::Return(int shard, UnitIndex unit, std::optional<std::uint32_t> batch_limit) {
  if (!Holds(shard, unit)) return;
  Settle(shard, unit);
  UnitState& state = units_[unit];
  state.pending = true;
  if (batch_limit) state.batch_limit = std::clamp(*batch_limit, 1U, state.batch_limit);
  ++groups_[state.group].pending;
  ++waiting_;
  shards_[shard].fresh = false;
}

// Not at a group's last result: its process may still be cleaning up what the group shares.
void Dispatcher::ReleaseFinishedGroups(Shard& shard) {
  std::erase_if(shard.held, [this](std::uint32_t group) {
    if (groups_[group].assigned > 0) return false;
    if (running_alone_ == group) running_alone_.reset();
    Enqueue(group);
    return true;
  });
}

void Dispatcher::Release(int shard, bool fresh) {
  ReleaseFinishedGroups(ShardAt(shard));
  shards_[shard].fresh |= fresh;
}

void Dispatcher::Reopen() {
  for (std::uint32_t index = 0; index < groups_.size(); ++index) {
    Group& group = groups_[index];
    if (!group.handed_before || group.assigned > 0) continue;
    if (again_.groups.erase({group.place, -group.cost, index}) > 0) again_.cost -= group.cost;
    if (group.exclusive) std::erase(exclusive_, index);
    for (const UnitIndex unit : group.units) {
      UnitState& state = units_[unit];
      if (state.pending || !state.replayable || !plan_.units[unit].selected) continue;
      state = {.group = index, .pending = true};
      ++group.pending;
      ++waiting_;
    }
    Enqueue(index);
  }
}

std::vector<UnitIndex> Dispatcher::AssignedUnits(int shard) const {
  std::vector<UnitIndex> hand;
  if (shard >= std::ssize(shards_)) return hand;
  for (const std::uint32_t group : shards_[shard].held) {
    std::ranges::copy_if(groups_[group].units, std::back_inserter(hand),
                         [&](UnitIndex unit) { return units_[unit].holder == shard; });
  }
  if (options_.ordered) std::ranges::sort(hand);
  return hand;
}

bool Dispatcher::Holds(int shard, UnitIndex unit) const {
  return unit < units_.size() && units_[unit].holder == shard;
}

std::optional<int> Dispatcher::HolderOf(UnitIndex unit) const {
  if (unit >= units_.size() || units_[unit].holder == kNobody) return std::nullopt;
  return units_[unit].holder;
}

std::vector<int> Dispatcher::Holders() const {
  std::vector<int> holders;
  for (int shard = 0; shard < std::ssize(shards_); ++shard) {
    if (!shards_[shard].held.empty() || !shards_[shard].fresh) holders.push_back(shard);
  }
  return holders;
}

bool Dispatcher::HasReservation(int shard) const {
  return shard < std::ssize(shards_) && shards_[shard].reserved.has_value();
}

std::size_t Dispatcher::FreeGroups() const {
  if (running_alone_) return 0;
  const std::size_t shared = first_.groups.size() + again_.groups.size();
  return shared == 0 && OnlyExclusiveWorkIsLeft() ? 1 : shared;
}

}  // namespace assay
