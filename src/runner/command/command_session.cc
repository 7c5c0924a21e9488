#include "runner/command/command_session.h"

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "schema/json.h"

namespace assay {
namespace {

constexpr Duration kStatusFilePause = 20ms;
// After a main process has gone, its command is likely to end too, and then says how it went.
constexpr Duration kTimeToExit = 200ms;

Result<Cause> CauseIn(const Message& message, Cause usual) {
  const std::string name = TextAt(message.body, "cause");
  const std::optional<Cause> cause = name.empty() ? usual : FromName<Cause>(name);
  if (!cause) return Invalid("cause: expected test, environment or platform");
  return *cause;
}

bool IsAbandoned(const OpenStart& start) {
  return start.hung_up && start.phase < OpenStart::Phase::kClosed;
}

}  // namespace

Result<ExitStatus> CommandSession::Run(Offer offer) {
  offer_ = std::move(offer);
  auto hooks = Hooks::Install(attempt_, offer_.recognised, reuse_ != nullptr);
  auto socket = hooks ? AdapterSocket::Listen(hooks->socket()) : std::unexpected(hooks.error());
  if (!socket) {
    GiveUp(socket.error().code == ErrorCode::kUnavailable && hooks ? Cause::kPlatform
                                                                   : Cause::kEnvironment,
           socket.error().message);
    return std::unexpected(socket.error());
  }
  hooks_ = std::move(*hooks);
  socket_ = std::move(*socket);

  Environment variables = hooks_.variables();
  variables.insert(offer_.contract.begin(), offer_.contract.end());
  ShardLog& log = attempt_.reporter.log();
  log.AddLine("$ " + claim_.suite.command.Text());
  log.Mark();
  previous_read_ = FileTimeNow();
  return attempt_.supervisor.Run(
      attempt_.site.Spec(hooks_.Keeping(claim_.suite.command).Argv(), std::move(variables)),
      {.on_output = [&log](std::string_view line) { log.AddLine(line); }}, this);
}

TimePoint CommandSession::NextDeadline() const {
  TimePoint next = TimePoint::max();
  if (claim_.shards > 1 && starts_.empty() && !shards_itself_ && offer_.recognised.empty())
    next = Now() + kStatusFilePause;
  for (const OpenStart& start : starts_) {
    next = std::min(next, IdleDeadline(start));
    if (start.natives) next = std::min(next, start.natives->due());
    if (start.close && next_close_ > Now()) next = std::min(next, next_close_);
    if (start.hung_up && IsAbandoned(start)) next = std::min(next, *start.hung_up + kTimeToExit);
  }
  for (const auto& [number, worker] : workers_) {
    for (const auto& [test, running] : worker.running) next = std::min(next, running.deadline);
  }
  return next;
}

void CommandSession::OnWake(const std::map<pid_t, ExitStatus>& ended) {
  WatchStatusFile();
  const FileTime reading = FileTimeNow();
  socket_.Receive([this](const Message& message) { Handle(message); });
  previous_read_ = reading;
  if (finish_ || ended.contains(attempt_.supervisor.child())) return;

  if (const auto failure = slots_.OnEnded(ended)) {
    End({.ending = Ending::kEnvironment,
         .message = Format("setup failed: {}\n{}", *failure,
                           LastLines(attempt_.reporter.log().recent(), 10))});
    return;
  }
  for (OpenStart& start : starts_) {
    if (start.natives && Now() >= start.natives->due()) StoreNatives(start);
    if (!start.hung_up || !IsAbandoned(start) || Now() < *start.hung_up + kTimeToExit) continue;
    // The command goes on without its framework. Only a new start can run what is left.
    if (Abandon(start, std::nullopt)) End({.ending = Ending::kDone, .main_died = true});
  }
  ServeTakes();
  CloseStarts();
  EnforceTimeouts();
}

void CommandSession::WatchStatusFile() {
  if (shards_itself_ || !starts_.empty() || claim_.shards == 1 || !Exists(offer_.status_file))
    return;
  shards_itself_ = true;
  offer_.on_sharding();
}

void CommandSession::Handle(const Message& message) {
  if (finish_) return;
  const auto known = by_connection_.find(message.connection);
  OpenStart* start = known == by_connection_.end() ? nullptr : known->second;
  Result<> handled;
  if (message.type == kHangUp) {
    if (start != nullptr && start->connection == message.connection) start->hung_up = Now();
    by_connection_.erase(message.connection);
    StopIfAllHaveEnded();
  } else if (message.type == kUnreadable) {
    handled = Invalid("expected an object of JSON with a type, not {}", JsonText(message.body));
  } else if (message.type == "start") {
    handled = OnStart(message);
  } else if (message.type == "refuse") {
    GiveUp(CauseIn(message, Cause::kEnvironment).value_or(Cause::kPlatform),
           TextAt(message.body, "message"));
  } else if (message.type == "join") {
    const std::int64_t number = IntegerAt(message.body, "start");
    if (number >= 1 && number <= std::ssize(starts_)) {
      by_connection_[message.connection] = &starts_[number - 1];
    } else {
      handled = Invalid("there is no such start");
    }
  } else if (start == nullptr) {
    handled = Invalid("a connection must begin with start or join");
  } else {
    start->last_heard = Now();
    handled = Route(message, *start);
  }
  if (handled) return;
  GiveUp(Cause::kPlatform, Format("the adapter{} broke the protocol with `{}`: {}",
                                  start == nullptr ? "" : " for " + start->framework,
                                  Clip(message.type, 50), handled.error().message));
}

Result<> CommandSession::Route(const Message& message, OpenStart& start) {
  const std::string& type = message.type;
  if (type == "note") {
    attempt_.reporter.Note(TextAt(message.body, "text"));
  } else if (type == "error") {
    diagnosis_.AddError({.cause = ASSAY_TRY(CauseIn(message, Cause::kTest)),
                         .message = TextAt(message.body, "message"),
                         .output = TextAt(message.body, "output")});
    for (OpenWorker* worker : WorkersOf(start)) worker->failure_reported = true;
  } else if (type == "flush") {
    attempt_.uplink.Sync();
    socket_.Reply(message, {});
  } else if (type == "end") {
    return OnEnd(message, start);
  } else if (start.phase != OpenStart::Phase::kTesting) {
    // A worker may outlive its main process.
    if (!start.hung_up) return Invalid("the start has been closed");
  } else if (IsAmong(type, {"begin", "pause", "result"})) {
    return OnProgress(message, start);
  } else {
    using Handler = Result<> (CommandSession::*)(const Message&, OpenStart&);
    static const std::map<std::string_view, Handler> kHandlers = {
        {"list", &CommandSession::OnList},       {"take", &CommandSession::OnTake},
        {"done", &CommandSession::OnDone},       {"native", &CommandSession::OnNative},
        {"exit", &CommandSession::OnExit},       {"close", &CommandSession::OnClose},
        {"compare", &CommandSession::OnCompare}, {"recall", &CommandSession::OnRecall}};
    const auto handler = kHandlers.find(type);
    if (handler == kHandlers.end()) return Invalid("there is no such type of message");
    return (this->*handler->second)(message, start);
  }
  return {};
}

std::optional<Finish> CommandSession::Conclude(const Result<ExitStatus>& status) {
  if (starts_.empty() && !finish_) return std::nullopt;
  const std::optional<StopReason> stopped = attempt_.supervisor.stopped();
  const ExitStatus exit = status.value_or(ExitStatus{.code = 127});
  if (!finish_ && stopped) {
    bool charged = false;
    while (stopped != StopReason::kSignalled && !workers_.empty())
      charged |=
          !EndProcess(workers_.begin()->second, {.status = exit, .stopped = stopped, .keep = false})
               .empty();
    ExitReading reading = ReadExit({.stopped = stopped, .test_running = charged}, {}, claim_.suite);
    if (reading.suite_error) {
      reading.suite_error->output = LastLines(attempt_.reporter.log().recent(), 40);
      diagnosis_.AddError(std::move(*reading.suite_error));
    }
    finish_ = reading.finish.value_or(Finish());
    finish_->main_died = charged;
    // A hang outside any test would come again.
    if (finish_->ending == Ending::kCrashed) finish_->ending = Ending::kNotRetryable;
  }
  for (OpenStart& start : starts_) {
    if (!finish_ && start.phase < OpenStart::Phase::kClosed && Abandon(start, exit))
      finish_ = {.ending = Ending::kDone, .main_died = true};
    // What is done stays done, even in a runner that is preempted.
    if (start.natives && start.natives->due() != TimePoint::max()) {
      attempt_.files.InterruptWhen(
          [this, until = Now() + kGracePeriod / 2] { return Now() > until; });
      static_cast<void>(start.natives->Store());
    }
  }
  if (!finish_) JudgeExit(exit);
  return finish_;
}

void CommandSession::GiveUp(Cause cause, std::string message) {
  if (finish_) return;
  diagnosis_.AddError({.cause = cause, .message = message});
  End({.ending = Ending::kNotRetryable, .message = std::move(message)});
}

void CommandSession::End(Finish finish) {
  if (!finish_) finish_ = std::move(finish);
  attempt_.supervisor.Stop(StopReason::kGaveUp);
}

// For what went wrong between the runner and the platform.
void CommandSession::EndOn(const Error& error) {
  if (attempt_.supervisor.stopped()) return;
  if (error.code == ErrorCode::kInvalid) {
    GiveUp(Cause::kEnvironment, error.message);
  } else {
    End({.ending = Ending::kLost, .message = error.message});
  }
}

}  // namespace assay
