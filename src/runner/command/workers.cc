// The part of CommandSession that gives workers their units, and takes their results.

#include <algorithm>

#include "base/text.h"
#include "runner/command/command_session.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

Duration MillisecondsAt(const json::value& object, std::string_view key) {
  constexpr double kLongest = 3e9;
  json::error_code ignored;
  return FromSeconds(std::clamp(ValueAt(object, key).to_number<double>(ignored), 0.0, kLongest) /
                     1000);
}

Result<Position> PositionOf(const json::value& unit, const OpenListing& listing) {
  json::error_code error;
  const auto position = unit.to_number<Position>(error);
  if (error || position >= listing.ids.size()) return Invalid("unit: the listing has no such unit");
  return position;
}

Result<Observation> ObservationIn(const json::value& result) {
  const auto outcome = FromName<Outcome>(TextAt(result, "outcome"));
  if (!outcome) return Invalid("outcome: expected passed, failed or skipped");
  return Observation{
      .outcome = *outcome,
      .cause = TextAt(result, "cause") == "environment" ? Cause::kEnvironment : Cause::kTest,
      .reran = FlagAt(result, "reran"),
      .duration = MillisecondsAt(result, "ms"),
      .message = TextAt(result, "message"),
      .output = TextAt(result, "output"),
      .reproduce = TextAt(result, "reproduce"),
      .kind = TextAt(result, "kind"),
      .statement = TextAt(result, "statement"),
      .final = FlagAt(result, "final")};
}

std::string Reproduce(const OpenListing& listing, Position position, const Command& command) {
  if (listing.reproduce.empty()) return command.Text();
  const auto select = listing.selects.find(position);
  const std::string words = select == listing.selects.end() ? ShellQuote(listing.ids[position])
                                                            : ShellJoin(select->second);
  return std::string(Trim(Format("{} {}", listing.reproduce, words)));
}

// Tells reuse which process runs a unit, or reports on it.
void NoteProcess(const OpenWorker& worker, Position position, const Message& message) {
  if (worker.listing->reuse == nullptr || !worker.owed.contains(position)) return;
  const auto other = static_cast<pid_t>(IntegerAt(message.body, "pid"));
  const bool is_its_own = message.type == "begin" && ValueAt(message.body, "pid").is_null();
  worker.listing->reuse->OnProcess(position, other > 0 ? other : message.peer,
                                   other > 0 || is_its_own);
}

}  // namespace

Result<OpenWorker*> CommandSession::WorkerIn(const Message& message, const OpenStart& start) {
  const auto worker = workers_.find(static_cast<int>(IntegerAt(message.body, "worker")));
  if (worker == workers_.end() || worker->second.listing->start != &start)
    return Invalid("worker: this start has no such worker, or it has exited");
  return &worker->second;
}

Result<> CommandSession::OnTake(const Message& message, OpenStart& start) {
  if (ValueAt(message.body, "worker").is_null()) {
    takes_.push_back({.call = message, .listing = ASSAY_TRY(ListingIn(message, start))});
    ServeTakes();
    return {};
  }
  json::object reply = Take(*ASSAY_TRY(WorkerIn(message, start)), false);
  if (!finish_) socket_.Reply(message, std::move(reply));
  return {};
}

void CommandSession::ServeTakes() {
  const auto is_served = [this](PendingTake& take) {
    if (finish_) return false;
    if (take.worker == 0) {
      const ListingReply& frozen = take.listing->frozen;
      std::vector<int> shards =
          slots_.Acquire(take.listing->pooled ? frozen.workers : 1, frozen.shards);
      if (shards.empty()) return false;
      take.worker = ++workers_made_;
      OpenWorker& worker = workers_[take.worker] = {
          .number = take.worker, .listing = take.listing, .shards = std::move(shards)};
      take.reply = Take(worker, true);
      if (ItemsAt(take.reply, "tasks").empty()) {
        slots_.Release(worker.shards);
        workers_.erase(take.worker);
        take.reply.erase("worker");
      }
    }
    const auto worker = workers_.find(take.worker);
    const auto is_ready = [this](int shard) { return slots_.IsReady(shard); };
    if (finish_ ||
        (worker != workers_.end() && !std::ranges::all_of(worker->second.shards, is_ready)))
      return false;
    if (worker != workers_.end()) worker->second.took_work = FileTimeNow();
    take.listing->start->last_heard = Now();
    socket_.Reply(take.call, std::move(take.reply));
    return true;
  };
  for (auto take = takes_.begin(); take != takes_.end();)
    take = is_served(*take) ? takes_.erase(take) : std::next(take);
}

json::object CommandSession::Take(OpenWorker& worker, bool is_new) {
  const OpenListing& listing = *worker.listing;
  OpenStart& start = *listing.start;
  const auto ask = [&] {
    // The next attempt has services of its own.
    if (diagnosis_.lost_service()) return Result<Batch>();
    return attempt_.uplink.AskForWork(listing.frozen.section, worker.shards.front());
  };
  const TimePoint asked = Now();
  Result<Batch> batch = ask();
  // Some work is handed out only when all before it is accounted for.
  if (batch && batch->steps.empty() && start.natives && start.natives->due() != TimePoint::max()) {
    StoreNatives(start);
    batch = ask();
  }
  // A test may be waiting for this answer in its teardown.
  for (auto& [test, running] : worker.running) {
    if (running.deadline != TimePoint::max()) running.deadline += Now() - asked;
  }
  if (!batch || batch->stop) {
    End({.ending = Ending::kLost,
         .message = batch ? "the runner was told to stop" : batch.error().message});
    return {};
  }

  json::array tasks;
  std::vector<UnitIndex> units;
  for (const Step& step : batch->steps) {
    const Position position = listing.positions.at(step.unit);
    tasks.push_back(step.replay ? json::object{{"unit", position}, {"replay", true}}
                                : json::object{{"unit", position}});
    if (step.replay) continue;
    worker.owed.insert(position);
    units.push_back(step.unit);
  }
  if (units.empty())
    return {{"tasks", json::array()},
            {"worker", worker.number},
            {"failures", FailuresOf(start, batch->failures)}};

  if (start.natives) start.natives->OnWork(listing.frozen.section, batch->repeated);
  if (batch->repeated) BeginRetry(listing, units);
  json::array shards;
  for (const int shard : worker.shards) {
    const Result<> prepared = is_new ? slots_.Prepare(shard, batch->repeated) : Result<>();
    if (!prepared)
      End({.ending = Ending::kEnvironment, .message = "setup failed: " + prepared.error().message});
    shards.push_back({{"index", shard}, {"env", ObjectOf(slots_.variables(shard))}});
  }
  worker.took_work = FileTimeNow();
  return {{"tasks", std::move(tasks)},
          {"worker", worker.number},
          {"shards", std::move(shards)},
          {"retry", batch->repeated}};
}

void CommandSession::BeginRetry(const OpenListing& listing, const std::vector<UnitIndex>& units) {
  guard_.Watch(units, TreeOf(*listing.start));
  if (listing.reuse == nullptr) return;
  for (const UnitIndex unit : units)
    listing.reuse->units[listing.positions.at(unit)].troubled = true;
}

Result<> CommandSession::OnProgress(const Message& message, OpenStart& start) {
  const json::value& body = message.body;
  OpenWorker& worker = *ASSAY_TRY(WorkerIn(message, start));
  const Position position = ASSAY_TRY(PositionOf(ValueAt(body, "unit"), *worker.listing));
  const TestAddress test = {
      position, TextAt(body, "test"),
      static_cast<int>(std::clamp<std::int64_t>(IntegerAt(body, "occurrence"), 1, kMaxTests))};
  const auto running = worker.running.find(test);
  const bool was_running = running != worker.running.end();
  int shard = was_running ? running->second.shard : worker.shards.front();
  if (!ValueAt(body, "shard").is_null() &&
      std::ranges::count(worker.shards, IntegerAt(body, "shard")) > 0)
    shard = static_cast<int>(IntegerAt(body, "shard"));
  // What a process says once it has been told to stop is not believed.
  const bool timed_out = was_running && running->second.signals_sent > 0;

  NoteProcess(worker, position, message);
  if (message.type == "begin" && !timed_out) {
    const std::optional<Duration>& limit = claim_.suite.test_timeout;
    const bool has_pid = !ValueAt(body, "pid").is_null();
    worker.began.try_emplace(position, std::max(previous_read_, worker.took_work));
    worker.running[test] = {
        .shard = shard,
        .process = has_pid ? static_cast<pid_t>(IntegerAt(body, "pid")) : message.peer,
        .since = Now(),
        .deadline = limit ? Now() + *limit : TimePoint::max(),
        .reproduce = TextAt(body, "reproduce")};
  } else if (message.type == "pause" && !timed_out) {
    worker.running.erase(test);
  } else if (message.type == "result") {
    Observation observation = ASSAY_TRY(ObservationIn(body));
    observation.shard = shard;
    if (timed_out && (running->second.process != 0 || observation.outcome != Outcome::kFailed)) {
      const ExitReading reading =
          ReadExit({.stopped = StopReason::kTestTimeout, .test_running = true}, {}, claim_.suite);
      observation = {.duration = Now() - running->second.since,
                     .message = reading.charge_running_test.value_or(SuiteError()).message,
                     .output = std::move(observation.output),
                     .shard = shard};
    }
    if (observation.reproduce.empty() && was_running)
      observation.reproduce = running->second.reproduce;
    worker.running.erase(test);
    Observe(worker, test, std::move(observation));
    if (FlagAt(body, "done")) Complete(worker, position);
  }
  return {};
}

void CommandSession::Observe(OpenWorker& worker, const TestAddress& test, Observation observation) {
  const auto& [position, name, occurrence] = test;
  const OpenListing& listing = *worker.listing;
  observation.unit = listing.frozen.plan_index[position];
  if (const auto file = observation.outcome == Outcome::kPassed
                            ? guard_.WhatWasRead(observation.unit)
                            : std::nullopt) {
    observation.outcome = Outcome::kFailed;
    observation.message = Format(
        "its retry passed only after reading {}, which was written while it failed; if no result "
        "can rest on that file, name it in the suite's `scratch`",
        *file);
  }
  diagnosis_.Review(observation);
  const bool failed = observation.outcome == Outcome::kFailed;
  worker.failure_reported |= failed;
  if (!worker.owed.contains(position)) {
    if (!failed) return;
    attempt_.reporter.log().AddLine(
        Format("[assay: a test failed while it was only being replayed: {}]",
               FirstLine(observation.message)));
    if (observation.final)
      diagnosis_.AddError(
          {.message = Format("{} failed while it was replayed, in a way that no retry clears",
                             listing.ids[position]),
           .output = observation.output});
    // The framework may stop at it every time.
    if (listing.fail_fast)
      attempt_.uplink.Add([&](Report& report) { report.crashed.push_back(observation.unit); });
    worker.progressed |= listing.fail_fast;
    return;
  }

  observation.test = name.empty() ? "" : listing.start->scope + name;
  observation.occurrence = occurrence;
  worker.reported.insert(position);
  if (failed) {
    worker.failed.insert(position);
    if (observation.reproduce.empty())
      observation.reproduce = Reproduce(listing, position, claim_.suite.command);
  } else {
    observation.reproduce.clear();
  }
  if (listing.reuse != nullptr) listing.reuse->OnResult(position, observation);
  attempt_.reporter.Observe(std::move(observation));
}

Result<> CommandSession::OnDone(const Message& message, OpenStart& start) {
  OpenWorker& worker = *ASSAY_TRY(WorkerIn(message, start));
  const Duration overhead = MillisecondsAt(message.body, "ms");
  for (const json::value& unit : ItemsAt(message.body, "units")) {
    const Position position = ASSAY_TRY(PositionOf(unit, *worker.listing));
    if (!worker.owed.contains(position)) continue;
    const UnitIndex index = worker.listing->frozen.plan_index[position];
    attempt_.uplink.Add([&](Report& report) {
      if (overhead > Duration()) report.overheads.push_back({.unit = index, .duration = overhead});
      if (FlagAt(message.body, "empty")) report.empty.push_back(index);
    });
    if (FlagAt(message.body, "empty")) worker.reported.insert(position);
    NoteProcess(worker, position, message);
    Complete(worker, position);
  }
  return {};
}

void CommandSession::Complete(OpenWorker& worker, Position position) {
  const UnitIndex unit = worker.listing->frozen.plan_index[position];
  const auto began = worker.began.extract(position);
  // With no result it stays owed, and the worker's exit takes it back.
  if (worker.reported.erase(position) == 0 || worker.owed.erase(position) == 0) return;
  worker.progressed = true;
  if (worker.failed.erase(position) > 0)
    guard_.OnFailure(unit, began ? began.mapped() : worker.took_work);
  if (worker.listing->reuse != nullptr)
    worker.listing->reuse->units[position].done_at = reuse_->tracer().Now();
  Account(*worker.listing->start, unit);
}

void CommandSession::Account(const OpenStart& start, UnitIndex unit) {
  if (start.natives) start.natives->Done(unit);
  if (claim_.sole) attempt_.uplink.Add([&](Report& report) { report.accounted.push_back(unit); });
}

}  // namespace assay
