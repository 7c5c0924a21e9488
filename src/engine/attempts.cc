#include "engine/attempts.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "engine/ledger.h"

namespace assay {
namespace {

// Bounds a run whose runners keep dying, however many units they have to blame.
constexpr int kMaxFruitlessTries = 10;

}  // namespace

std::optional<Cause> CauseOf(Ending ending) {
  if (ending == Ending::kDone) return std::nullopt;
  return ending == Ending::kLost ? Cause::kPlatform : Cause::kEnvironment;
}

Finish ActualFinish(const AttemptState& attempt, const Finish& told, bool run_is_stopping,
                    bool holds_work) {
  if (attempt.listed_other_tests) {
    return {.ending = Ending::kNotRetryable, .message = "it listed other tests than the plan has"};
  }
  if (run_is_stopping) return {.ending = Ending::kDone};
  if (attempt.withdrawn) return told;
  // A failure that it met before it was told to go stands.
  const bool merely_left = told.ending == Ending::kDone || told.ending == Ending::kLost;
  if (attempt.record.preempted && merely_left && !attempt.sent_unconfirmed) {
    return {.ending = Ending::kDone, .message = attempt.record.message};
  }
  if (attempt.termination && told.ending == Ending::kLost) return *attempt.termination;
  // Resuming is free only while it gets somewhere.
  if (told.ending == Ending::kDone && !attempt.progressed && (holds_work || !attempt.asked)) {
    return {.ending = Ending::kEnvironment,
            .message = attempt.record.listed ? "the command ended without running its tests"
                                             : "the command ended without listing its tests"};
  }
  return told;
}

std::vector<LiveAttempt> Attempts::Live() const {
  std::vector<LiveAttempt> live;
  for (const ShardState& shard : shards_) {
    if (shard.live_attempt == 0) continue;
    const AttemptState& attempt = attempts_[shard.live_attempt - 1];
    live.push_back({.record = &attempt.record, .lease = attempt.lease, .key = attempt.key});
  }
  return live;
}

int Attempts::Staying() const {
  const auto stays = [](const LiveAttempt& live) { return !live.record->preempted; };
  return static_cast<int>(std::ranges::count_if(Live(), stays));
}

std::optional<TimePoint> Attempts::Deadline(Duration timeout) const {
  if (working_ == 0 || !first_start_) return std::nullopt;
  return *first_start_ + paused_ + timeout;
}

std::optional<TimePoint> Attempts::WaitingSince() const {
  return working_ == 0 ? std::optional(last_busy_) : std::nullopt;
}

void Attempts::BeginWork(TimePoint now) {
  if (working_++ == 0 && first_start_) paused_ += now - last_busy_;
  if (!first_start_) first_start_ = now;
}

Result<> Attempts::CheckLive(int number) const {
  if (!(*this)[number].record.ended) return {};
  return Fail(ErrorCode::kLeaseLost, "this shard attempt has ended");
}

std::vector<std::string> Attempts::TroubledNodes(const std::string& cluster) const {
  constexpr std::size_t kMostNodes = 5;
  std::multimap<TimePoint, std::string_view, std::greater<>> newest_first;
  for (const AttemptState& one : attempts_) {
    if (one.troubled && !one.record.node.empty() && one.record.cluster == cluster) {
      newest_first.emplace(one.record.ended.value_or(one.record.started), one.record.node);
    }
  }
  std::vector<std::string> nodes;
  for (const auto& [time, node] : newest_first) {
    if (nodes.size() < kMostNodes && std::ranges::count(nodes, node) == 0) nodes.emplace_back(node);
  }
  return nodes;
}

bool Attempts::ReviewShard(const AttemptState& attempt, Ending ending, bool stalled, int retries) {
  ShardState& shard = shards_[attempt.record.shard];
  shard.live_attempt = 0;
  const std::optional<Cause> cause = attempt.displaced ? std::nullopt : attempt.record.cause;
  if (attempt.progressed) {
    shard.fruitless_tries = 0;
  } else if (cause ||
             (stalled && attempt.asked && !attempt.record.preempted && !attempt.displaced)) {
    // Also a runner that stopped without fault, where nobody else is getting anywhere.
    ++shard.fruitless_tries;
  }
  if (attempt.asked) {
    shard.false_starts.clear();
  } else if (cause) {
    shard.false_starts.push_back(*cause);
  }
  shard.retired = ending == Ending::kNotRetryable || shard.fruitless_tries >= kMaxFruitlessTries ||
                  std::ranges::count(shard.false_starts, Cause::kEnvironment) > retries ||
                  std::ranges::count(shard.false_starts, Cause::kPlatform) > kLossAllowance;
  return shard.retired;
}

const ShardAttempt* Attempts::LastFailed() const {
  const auto failed =
      std::ranges::find_if(attempts_.rbegin(), attempts_.rend(),
                           [](const AttemptState& one) { return one.record.cause.has_value(); });
  return failed == attempts_.rend() ? nullptr : &failed->record;
}

void Attempts::GiveEachShardARunner(int shards) {
  sole_ = false;
  SetShardCount(shards);
}

void Attempts::Add(const ShardAttempt& record, std::string lease) {
  ++live_;
  if (!record.pending) BeginWork(record.started);
  attempts_.push_back({.record = record, .lease = std::move(lease)});
  shards_[record.shard].tries = record.shard_try;
  shards_[record.shard].live_attempt = record.number;
}

void Attempts::End(AttemptState& attempt, const Finish& finish, TimePoint now) {
  --live_;
  if (!attempt.record.pending) {
    --working_;
    last_busy_ = now;
  }
  attempt.record.ended = now;
  attempt.record.cause = CauseOf(finish.ending);
  attempt.record.message = Clip(finish.message, kMaxMessageBytes);
  attempt.troubled |= attempt.record.cause.has_value();
}

void Attempts::MoveTimes(Duration by) {
  last_busy_ += by;
  if (first_start_) *first_start_ += by;
  for (AttemptState& attempt : attempts_) {
    attempt.batch_started += by;
    attempt.record.started += by;
    if (attempt.record.listed) *attempt.record.listed += by;
    if (attempt.record.ended) *attempt.record.ended += by;
  }
}

}  // namespace assay
