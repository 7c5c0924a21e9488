#include "adapters/client/worker.h"

#include <thread>

#include "adapters/client/decoding.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay::client {
namespace {

namespace json = boost::json;

// Returns the failures that stood when the lane found no more work.
Result<std::vector<Failure>> RunLane(const Start& start, const Listing& listing,
                                     const std::function<Result<>(Worker&)>& work) {
  Link link = ASSAY_TRY(Link::Join(start));
  while (true) {
    const json::value reply = ASSAY_TRY(link.Call("take", {{"list", listing.number}}));
    Batch batch = BatchOf(reply);
    if (batch.tasks.empty()) return FailuresIn(reply);
    Worker worker(link, listing, std::move(batch));
    if (Result<> worked = work(worker); !worked) {
      link.RefuseFor(worked.error());
      return std::unexpected(worked.error());
    }
    if (!worker.exited()) ASSAY_TRY(worker.Exit({}));
  }
}

}  // namespace

Worker::Worker(Link& link, const Listing& listing, Batch batch)
    : link_(link), listing_(listing), batch_(std::move(batch)) {}

Result<bool> Worker::TakeMore() {
  Batch next = BatchOf(ASSAY_TRY(link_.Call("take", {{"worker", batch_.worker}})));
  batch_.tasks = std::move(next.tasks);
  batch_.retry = next.retry;
  return !batch_.tasks.empty();
}

Result<ExitStatus> Worker::Run(ChildSpec spec) {
  if (!batch_.shards.empty()) {
    spec.environment = WithChanges(std::move(spec.environment), batch_.shards.front().env);
  }
  last_output_.clear();
  for (Stream* stream : {&spec.output, &spec.errors}) {
    if (!stream->on_line && !stream->on_bytes) continue;
    stream->on_bytes = [this, next = std::move(stream->on_bytes)](std::string_view bytes) {
      AppendClipped(last_output_, bytes, kMaxTestOutputBytes);
      if (next) next(bytes);
    };
  }
  spec.on_start = [this, next = std::move(spec.on_start)](pid_t child) {
    child_ = child;
    if (next) next(child);
  };
  Result<ExitStatus> status = RunChild(spec);
  child_ = 0;
  return status;
}

std::string Worker::LastOutput() const {
  constexpr std::size_t kLines = 200;
  return Clip(LastLines(last_output_, kLines), kMaxTestOutputBytes);
}

Result<std::vector<Charge>> Worker::Exit(const ExitReport& report) {
  json::object message{{"worker", batch_.worker}};
  if (report.status.signal == 0) {
    message["code"] = report.status.code;
  } else {
    message["signal"] = report.status.signal;
  }
  if (report.failure_code) message["failureCode"] = *report.failure_code;
  SetIfNotEmpty(message, "output",
                report.output ? Clip(*report.output, kMaxTestOutputBytes) : LastOutput());
  if (report.keep) message["keep"] = true;
  if (report.shard) message["shard"] = *report.shard;
  if (report.not_retryable) message["hopeless"] = true;
  if (report.early) message["early"] = true;
  exited_ = !report.keep;
  std::erase_if(running_, [&](const TestKey& key) {
    const auto shard = pool_shards_.find(key.position);
    return !report.shard || shard == pool_shards_.end() || shard->second == *report.shard;
  });
  const json::value reply = ASSAY_TRY(link_.Call("exit", std::move(message)));
  std::vector<Charge> charges;
  for (const json::value& charged : ItemsAt(reply, "charged")) {
    charges.push_back({.key = KeyOf(charged), .message = TextAt(charged, "message")});
  }
  return charges;
}

json::object Worker::Naming(const TestKey& key) const {
  json::object message{{"worker", batch_.worker}, {"unit", key.position}};
  SetIfNotEmpty(message, "test", key.test);
  if (key.occurrence != 1) message["occurrence"] = key.occurrence;
  if (const auto shard = pool_shards_.find(key.position); shard != pool_shards_.end()) {
    message["shard"] = shard->second;
  }
  return message;
}

void Worker::Begin(const TestKey& key) {
  if (!running_.insert(key).second) return;
  json::object message = Naming(key);
  message["pid"] = child_;
  link_.Send("begin", std::move(message));
}

void Worker::BeginInPool(const TestKey& key, pid_t process, int shard) {
  pool_shards_[key.position] = shard;
  const pid_t own = std::exchange(child_, process);
  Begin(key);
  child_ = own;
}

void Worker::Pause(const TestKey& key) {
  if (running_.erase(key) > 0) link_.Send("pause", Naming(key));
}

void Worker::Idle() {
  for (const TestKey& key : std::exchange(running_, {})) link_.Send("pause", Naming(key));
}

void Worker::SendResult(Position position, const Observation& observation, bool is_final,
                        bool is_last) {
  const TestKey key{
      .position = position, .test = observation.test, .occurrence = observation.occurrence};
  running_.erase(key);
  json::object message = Naming(key);
  message["outcome"] = Name(observation.outcome);
  message["ms"] = Seconds(observation.duration) * 1000;
  SetIfNotEmpty(message, "message", observation.message);
  SetIfNotEmpty(message, "output", observation.output);
  SetIfNotEmpty(message, "reproduce", observation.reproduce);
  if (observation.reran) message["reran"] = true;
  if (observation.outcome == Outcome::kFailed) {
    message["cause"] = Name(observation.cause);
    SetIfNotEmpty(message, "kind", observation.kind);
    SetIfNotEmpty(message, "statement", observation.statement);
    if (is_final) message["final"] = true;
  }
  if (is_last) message["done"] = true;
  link_.Send("result", std::move(message));
  // A broken connection shows at the next call.
  if (observation.outcome == Outcome::kFailed) static_cast<void>(link_.Flush());
}

void Worker::Observe(Position position, Observation observation) {
  SendResult(position, observation, false);
}

void Worker::ObserveFinal(Position position, Observation observation) {
  SendResult(position, observation, true);
}

void Worker::ObserveLast(Position position, const Observation& observation) {
  SendResult(position, observation, false, true);
}

void Worker::Complete(Position position) {
  link_.Send("done", {{"worker", batch_.worker}, {"units", json::array(1, position)}});
}

void Worker::CompleteEmpty(Position position) {
  link_.Send("done",
             {{"worker", batch_.worker}, {"units", json::array(1, position)}, {"empty", true}});
}

void Worker::AddError(SuiteError error) { link_.AddError(error); }

void Worker::Native(std::optional<Position> unit, json::value data,
                    std::optional<Position> stored_with) {
  link_.Native(listing_.number, unit, std::move(data), stored_with);
}

Result<> RunLanes(const Start& start, const Listing& listing,
                  const std::function<Result<>(Worker&)>& work) {
  std::vector<Result<std::vector<Failure>>> outcomes(
      static_cast<std::size_t>(std::max(listing.workers, 1)));
  {
    std::vector<std::jthread> lanes;
    for (std::size_t lane = 1; lane < outcomes.size(); ++lane) {
      lanes.emplace_back([&, lane] { outcomes[lane] = RunLane(start, listing, work); });
    }
    outcomes.front() = RunLane(start, listing, work);
  }
  for (const auto& outcome : outcomes) ASSAY_TRY(outcome);
  return {};
}

Result<std::vector<Failure>> RunLanesForFailures(const Start& start, const Listing& listing,
                                                 const std::function<Result<>(Worker&)>& work) {
  // Only a lane that ends after all the others hears the last word.
  if (listing.workers > 1) ASSAY_TRY(RunLanes(start, listing, work));
  return RunLane(start, listing, work);
}

}  // namespace assay::client
