// The part of CommandSession that closes each start, and judges the command's exit.

#include <algorithm>

#include "base/text.h"
#include "base/words.h"
#include "runner/command/command_session.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;
using Phase = OpenStart::Phase;

constexpr Duration kPauseWhileWaiting = 100ms;

bool IsBuildProduct(const Path& file) {
  return IsAmong(file.extension().native(),
                 {".class", ".o", ".rlib", ".rmeta", ".d", ".pyc", ".gcno"}) ||
         std::ranges::count(file, Path("incremental")) > 0;
}

}  // namespace

Result<> CommandSession::OnClose(const Message& message, OpenStart& start) {
  for (OpenWorker* worker : WorkersOf(start)) EndProcess(*worker, {});
  std::erase_if(takes_, [&](const PendingTake& take) { return take.listing->start == &start; });
  if (start.listings.empty() && !Freeze(message, start, {})) return {};
  start.phase = Phase::kClosing;
  start.close = message;
  start.more = FlagAt(message.body, "more");
  StoreNatives(start);
  if (start.reuse) start.reuse->Record();
  CloseStarts();
  return {};
}

void CommandSession::CloseStarts() {
  // Where runners share the work, this one may be told to stop, so all of its starts must be ready.
  if (!claim_.sole && std::ranges::count(starts_, Phase::kTesting, &OpenStart::phase) > 0) return;
  for (OpenStart& start : starts_) {
    if (start.phase == Phase::kClosing && !finish_ && Now() >= next_close_) Close(start);
  }
}

void CommandSession::Close(OpenStart& start) {
  const std::optional<Message> call = start.close;
  CloseRequest request{.start = start.place, .more = start.more};
  for (const OpenListing* listing : start.listings)
    request.sections.push_back(listing->frozen.section);
  const Result<Batch> answer = attempt_.uplink.AskToClose(request);
  if (!answer || answer->stop) {
    End({.ending = Ending::kLost,
         .message = answer ? "the runner was told to stop" : answer.error().message});
    return;
  }
  start.closed = answer->closing.value_or(CloseReply());
  if (start.closed.action == CloseAction::kWait) {
    next_close_ = Now() + kPauseWhileWaiting;
    return;
  }

  JudgeAudits(start);
  json::object reply = {{"action", Name(start.closed.action)}};
  if (start.natives && start.closed.action == CloseAction::kFinish) {
    const Result<Path> natives = Gather(start);
    if (!natives) {
      EndOn({natives.error().code, "cannot close the run: " + natives.error().message});
      return;
    }
    reply["natives"] = natives->native();
  }
  reply["failures"] = FailuresOf(start, start.closed.failures);
  reply["passed"] = start.closed.passed;
  reply["startPassed"] = start.closed.start_passed;
  reply["first"] = start.closed.first;
  start.phase = Phase::kClosed;
  start.close.reset();
  start.last_heard = Now();
  if (call) socket_.Reply(*call, std::move(reply));
}

Result<Path> CommandSession::Gather(OpenStart& start) {
  if (!outputs_since_) outputs_since_ = FileTimeNow();
  const auto renumber = [&](int section, std::optional<UnitIndex> unit) -> json::object {
    for (const OpenListing* listing : start.listings) {
      if (listing->frozen.section != section) continue;
      if (!unit) return {{"list", listing->number}};
      if (listing->positions.contains(*unit))
        return {{"list", listing->number}, {"unit", listing->positions.at(*unit)}};
    }
    return {};
  };
  const NativeResults::Gathered gathered =
      ASSAY_TRY(start.natives->Gather(start.closed.parts, renumber));
  written_by_tests_.insert(gathered.written.begin(), gathered.written.end());
  if (gathered.conflicts.empty()) return gathered.natives;
  return Invalid(
      "tests in different shards changed {} in different ways; if no later step needs that, name "
      "it "
      "in the suite's `scratch`, or else use one shard",
      JoinFirstFew(gathered.conflicts));
}

json::array CommandSession::FailuresOf(const OpenStart& start,
                                       std::span<const FinalFailure> failures) {
  json::array all;
  for (const FinalFailure& failure : failures) {
    for (const OpenListing* listing : start.listings) {
      const auto position = listing->positions.find(failure.unit);
      if (position == listing->positions.end()) continue;
      all.push_back(
          {{"list", listing->number},
           {"unit", position->second},
           {"test", failure.test.substr(std::min(start.scope.size(), failure.test.size()))},
           {"occurrence", failure.occurrence},
           {"excused", failure.excused}});
    }
  }
  return all;
}

Result<> CommandSession::OnEnd(const Message& message, OpenStart& start) {
  if (start.phase < Phase::kClosed) return Invalid("it must come after the reply to close");
  start.phase = Phase::kEnded;
  if (ValueAt(message.body, "code").is_number())
    start.exit_code = static_cast<int>(IntegerAt(message.body, "code"));
  if (start.closed.action == CloseAction::kStop) {
    StopIfAllHaveEnded();
    return {};
  }
  // No step follows a framework that is the command's own process, and is about to exit. And
  // what lies between two starts runs on every machine anyway, so it is safe to repeat.
  const bool is_last = start.exit_code && start.process == attempt_.supervisor.child();
  if (start.closed.first && !is_last && !start.more) {
    attempt_.uplink.Add([](Report& report) { report.leaving = true; });
    attempt_.uplink.Sync();
  }
  if (!attempt_.uplink.lost()) socket_.Reply(message, {});
  return {};
}

// Once one start has been told to stop, the command ends as soon as all have torn down.
void CommandSession::StopIfAllHaveEnded() {
  const auto is_stopped = [](const OpenStart& start) {
    return start.phase >= Phase::kClosed && start.closed.action == CloseAction::kStop;
  };
  const auto is_busy = [](const OpenStart& start) {
    return start.phase != Phase::kEnded && !start.hung_up;
  };
  if (std::ranges::any_of(starts_, is_stopped) && std::ranges::none_of(starts_, is_busy))
    End({.ending = Ending::kDone});
}

bool CommandSession::Abandon(OpenStart& start, std::optional<ExitStatus> status) {
  const std::vector<OpenWorker*> workers = WorkersOf(start);
  const auto runs_in_main = [&](const OpenWorker* worker) {
    return std::ranges::any_of(
        worker->running, [&](const auto& entry) { return entry.second.process == start.process; });
  };
  if (std::ranges::any_of(workers,
                          [](const OpenWorker* worker) { return !worker->running.empty(); })) {
    // If a test ran in the main process, those in other processes are not to blame.
    const bool resumes = !claim_.isolate && std::ranges::any_of(workers, runs_in_main);
    for (OpenWorker* worker : workers) {
      worker->resumes = resumes;
      if (resumes && !runs_in_main(worker)) {
        Release(*worker, {.ending = Ending::kDone});
      } else if (!worker->running.empty()) {
        EndProcess(*worker, {.status = status.value_or(ExitStatus{.code = 1})});
      }
    }
    return true;
  }

  ExitFacts facts{
      .status = status.value_or(ExitStatus()), .listed = true, .units_unreported = true};
  for (const int shard : slots_.Used()) diagnosis_.Examine(facts, slots_.variables(shard));
  const std::string& output = attempt_.reporter.log().recent();
  const ExitReading reading = diagnosis_.ReadExit(facts, {}, output);
  if (facts.environment_failure || (!reading.suite_error && !facts.status.Is(0))) {
    End(reading.finish.value_or(Finish()));
    return false;
  }
  SuiteError error =
      reading.suite_error.value_or(SuiteError{.output = std::string(LastLines(output, 40))});
  const std::string moment = start.listings.empty() ? "listed its tests" : "finished";
  // What stands before it, such as a full disk, stays.
  error.message.erase(std::min(error.message.find("the command "), error.message.size()));
  error.message += status ? Format("the command {} before {} had {}", status->Describe(),
                                   start.framework, moment)
                          : Format("{} ended before it had {}", start.framework, moment);
  const std::string message = error.message;
  diagnosis_.AddError(std::move(error));
  if (status || !claim_.sole) {
    End({.ending = Ending::kNotRetryable, .message = message});
    return false;
  }
  // The command may go on to its other starts, as tox does to its next environment.
  for (OpenWorker* worker : workers)
    Release(*worker, {.ending = Ending::kNotRetryable, .message = message});
  std::erase_if(takes_, [&](const PendingTake& take) { return take.listing->start == &start; });
  start.close.reset();
  start.closed = {.action = CloseAction::kFinish};
  start.phase = Phase::kEnded;
  if (!start.listings.empty()) Close(start);
  StopIfAllHaveEnded();
  return false;
}

void CommandSession::JudgeExit(const ExitStatus& status) {
  const OpenStart& last = starts_.back();
  if (last.closed.action == CloseAction::kStop) {
    finish_ = {.ending = Ending::kDone};
    return;
  }
  const auto has_units = [](const OpenListing* listing) { return !listing->ids.empty(); };
  const auto has_failed = [](const OpenStart& start) { return !start.closed.passed; };
  // A framework that finds no test may fail for that, and the verdict `empty` says so.
  const bool explained = std::ranges::any_of(starts_, has_failed) ||
                         (last.closed.empty && (last.exit_code.value_or(0) != 0 ||
                                                std::ranges::none_of(last.listings, has_units)));
  ExitFacts facts{.status = status, .listed = true, .failure_reported = explained};
  for (const int shard : slots_.Used()) diagnosis_.Examine(facts, slots_.variables(shard));
  ExitReading reading =
      diagnosis_.ReadExit(facts, {.tests_are_processes = true}, attempt_.reporter.log().recent());
  if (reading.suite_error) {
    if (reading.suite_error->message.ends_with("explains") && last.exit_code) {
      reading.suite_error->message +=
          last.exit_code == 0 ? ": a step after the tests failed"
                              : Format(": {} failed a check of its own", last.framework);
    }
    diagnosis_.AddError(std::move(*reading.suite_error));
  }
  if (claim_.shards > 1 && Exists(offer_.status_file)) {
    diagnosis_.AddError(
        {.cause = Cause::kEnvironment,
         .message = Format("the command starts {}, and also a program that shards itself by "
                           "TEST_TOTAL_SHARDS; name the suite's `framework`",
                           last.framework)});
  }
  KeepOutputs();
  finish_ = {.ending = Ending::kDone, .closed = true};
}

// The closer's output files are those that tests wrote, and those written since the first close.
void CommandSession::KeepOutputs() const {
  if (!claim_.source || !outputs_since_ || !starts_.back().closed.first) return;
  const SourceTree tree(attempt_, SourceTree::Without::kDependencies, claim_.suite.scratch);
  std::error_code ignored;
  const Path here = std::filesystem::current_path(ignored);
  for (const auto& [name, stamp] : tree.Survey()) {
    const Path file = tree.root() / name;
    const bool is_output = written_by_tests_.contains(name) ||
                           (stamp.changed >= *outputs_since_ && !IsBuildProduct(name));
    if (is_output && IsInside(file, here) && !is_symlink(file, ignored))
      attempt_.outputs.insert(file.lexically_relative(here));
  }
}

}  // namespace assay
