#include "adapters/cargo/nextest_pool.h"

#include <algorithm>
#include <utility>

#include "adapters/cargo/rust_failure.h"
#include "adapters/client/decoding.h"
#include "adapters/client/trace_marks.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay::cargo {
namespace {

Observation Describe(const TestRecord& record) {
  const TestAttempt& last = record.attempts.back();
  Observation result{.outcome = Outcome::kPassed, .reran = record.attempts.size() > 1};
  if (record.failed) {
    // Under a rule against flakes, the last attempt has passed.
    const TestAttempt& failed = last.passed() ? record.attempts.front() : last;
    result = DescribeRustFailure(Clip(failed.output + failed.errors, kMaxTestOutputBytes));
    if (failed.terminated) result.message = "time limit exceeded";
  }
  result.duration = last.duration;
  return result;
}

}  // namespace

NextestPool::NextestPool(CargoStart& start, client::Listing listing,
                         std::vector<client::NativeResult> reused)
    : start_(start), listing_(std::move(listing)), natives_(std::move(reused)) {
  for (const client::NativeResult& native : natives_) {
    const boost::json::array& attempts = ItemsAt(native.data, "attempts");
    if (!native.unit || attempts.empty()) continue;
    // It has passed, even if by a timeout that nextest allows.
    (reused_attempts_[*native.unit] = TestAttempt::FromJson(attempts.back())).status = {};
  }
}

TestAttempt NextestPool::ReusedAttempt(client::Position position) const {
  const auto stored = reused_attempts_.find(position);
  if (stored != reused_attempts_.end()) return stored->second;
  return {.status = {.code = 1}, .errors = "Assay has no result for this test\n"};
}

void NextestPool::Keep(client::Position unit, boost::json::object native) {
  if (start_.start.SendsNatives()) start_.link.Native(listing_.number, unit, native);
  if (!start_.start.sharing) natives_.push_back({.unit = unit, .data = std::move(native)});
}

Result<bool> NextestPool::Take() {
  client::Batch batch =
      client::BatchOf(ASSAY_TRY(start_.link.Call("take", {{"list", listing_.number}})));
  if (batch.tasks.empty()) return false;
  worker_ = std::make_unique<client::Worker>(start_.link, listing_, std::move(batch));
  // Each test has a process to itself, so a replay would give it no context.
  for (bool more = true; more; more = !start_.start.sharing && ASSAY_TRY(worker_->TakeMore())) {
    for (const client::Task& task : worker_->batch().tasks) {
      if (!task.replay) hand_.insert(task.position);
    }
  }
  taken_ = hand_.size();
  for (const auto& [position, running] : running_) Watch(position);
  for (TestRecord& record : std::exchange(waiting_, {})) ASSAY_TRY(Report(std::move(record)));
  return true;
}

Result<> NextestPool::Exit() {
  if (!worker_) return {};
  for (const client::Position position : std::exchange(reported_, {})) worker_->Complete(position);
  worker_->Idle();
  ASSAY_TRY(worker_->Exit({.early = true}));
  worker_.reset();
  hand_.clear();
  taken_ = 0;
  return {};
}

client::EnvironmentChanges NextestPool::Place(client::Position position) {
  if (!worker_ || worker_->batch().shards.empty()) return {};
  const std::vector<client::ShardSlot>& shards = worker_->batch().shards;
  std::vector<int> load(shards.size());
  for (const auto& [other, running] : running_) ++load[running.slot % load.size()];
  std::size_t slot = turn_++ % load.size();
  if (load[slot] > 0) slot = std::ranges::min_element(load) - load.begin();
  slots_[position] = slot;
  running_[position] = {.slot = slot};
  return shards[slot].env;
}

void NextestPool::Watch(client::Position position) {
  if (!hand_.contains(position)) return;
  const std::vector<client::ShardSlot>& shards = worker_->batch().shards;
  const auto running = running_.find(position);
  worker_->BeginInPool({position}, running == running_.end() ? 0 : running->second.process,
                       shards.empty() ? 0 : shards[slots_[position] % shards.size()].index);
}

void NextestPool::Begin(client::Position position, pid_t process) {
  running_[position].process = process;
  Watch(position);
}

void NextestPool::Pause(client::Position position) {
  running_.erase(position);
  if (worker_) worker_->Pause({position});
}

// The runner describes a death by a signal, since it knows of timeouts and of the environment. It
// charges all that runs on the shard, so the others are not watched meanwhile.
Result<bool> NextestPool::Charge(client::Position position, const TestAttempt& attempt) {
  const std::vector<client::ShardSlot>& shards = worker_->batch().shards;
  const int shard = shards.empty() ? 0 : shards[slots_[position] % shards.size()].index;
  std::vector<client::Position> neighbours;
  for (const auto& [other, running] : running_) {
    if (shards.empty() || shards[running.slot % shards.size()].index == shard)
      neighbours.push_back(other);
  }
  for (const client::Position other : neighbours) worker_->Pause({other});
  const std::vector<client::Charge> charges =
      ASSAY_TRY(worker_->Exit({.status = attempt.status,
                               .output = attempt.output + attempt.errors,
                               .keep = true,
                               .shard = shard}));
  for (const client::Position other : neighbours) Watch(other);
  return !charges.empty();
}

Result<> NextestPool::Report(TestRecord record) {
  const client::Position position = record.position;
  running_.erase(position);
  if (!hand_.contains(position)) {
    waiting_.push_back(std::move(record));
    return {};
  }
  boost::json::array attempts;
  for (const TestAttempt& attempt : record.attempts) attempts.push_back(attempt.Json());
  Keep(position, {{"attempts", std::move(attempts)}, {"failed", record.failed}});

  Watch(position);
  const TestAttempt& last = record.attempts.back();
  const bool crashed = last.status.signal != 0 && !last.terminated && !record.is_final;
  if (!crashed || !ASSAY_TRY(Charge(position, last))) {
    if (record.is_final) {
      worker_->ObserveFinal(position, Describe(record));
    } else {
      worker_->Observe(position, Describe(record));
    }
  }
  hand_.erase(position);
  if (awaits_coverage_) {
    reported_.push_back(position);
  } else {
    worker_->Complete(position);
  }
  return {};
}

void NextestPool::ReportSkipped(client::Position position) {
  client::MarkUnrun(start_.start, listing_, position);
  worker_->Observe(position, {.outcome = Outcome::kSkipped});
  worker_->Complete(position);
  hand_.erase(position);
}

void NextestPool::ReportEmpty(client::Position position) {
  client::MarkUnrun(start_.start, listing_, position);
  worker_->CompleteEmpty(position);
  hand_.erase(position);
}

void NextestPool::SendCoverage(boost::json::value data, client::Position unit) {
  Keep(unit, {{"profiles", std::move(data)}});
}

Result<std::vector<client::NativeResult>> NextestPool::Natives(const client::Closing& closing) {
  if (start_.start.sharing) return client::ReadNatives(closing.natives);
  return std::move(natives_);
}

}  // namespace assay::cargo
