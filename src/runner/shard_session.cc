#include "runner/shard_session.h"

#include <algorithm>
#include <csignal>

#include "adapters/command/command_adapter.h"
#include "adapters/command/sharded_command.h"
#include "adapters/registry.h"
#include "adapters/retry_loops.h"
#include "base/text.h"
#include "runner/build_output.h"
#include "runner/command/command_session.h"

namespace assay {
namespace {

std::string NoFrameworkMessage(std::string_view recognised) {
  if (!recognised.empty()) {
    return Format(
        "the command ended before {0} listed any tests; if it wraps {0}, it must pass on the "
        "environment, and may only add to its variables",
        recognised);
  }
  return "the command started no framework that Assay knows, and wrote no report to "
         "$XML_OUTPUT_FILE; to accept its exit code, use `--report none`";
}

}  // namespace

ShardSession::ShardSession(const Attempt& attempt, ShardServices& services,
                           reuse::ReuseSession* reuse)
    : attempt_(attempt),
      claim_(attempt.claim),
      site_(attempt.site),
      supervisor_(attempt.supervisor),
      uplink_(attempt.uplink),
      reporter_(attempt.reporter),
      log_(attempt.reporter.log()),
      services_(services),
      diagnosis_(attempt, services),
      reuse_(reuse),
      command_reuse_(reuse),
      fail_fast_(claim_.suite.fail_fast) {}

Finish ShardSession::Perform() {
  if (RunBuild() && RunSetup() && !RefuseRetryLoops()) {
    const auto framework = ChooseFramework(claim_.suite, environment());
    if (reuse_ != nullptr) {
      supervisor_.SpawnWith(
          [&tracer = reuse_->tracer()](const ProcessSpec& spec) { return tracer.Spawn(spec); });
    }
    // A command that has started no framework with these very inputs would start none now.
    if (claim_.plain_command || IsCommandSuite(claim_.suite) ||
        (framework && framework->name == "command" &&
         command_reuse_.HasEntry(FixedShards(claim_), claim_.shard))) {
      driver_ = MakeCommandDriver(*this);
      driver_->Drive();
    } else if (framework) {
      RunOnce(framework->name == "command" ? "" : framework->name);
    } else {
      GiveUp(Cause::kPlatform, framework.error().message);
    }
  }
  command_reuse_.Record();
  return finish_.value_or(Finish{.ending = Ending::kDone});
}

// A command that names no framework may still start one, or it may follow Bazel's contract. It is
// offered both, and shows which by what it does.
void ShardSession::RunOnce(std::string_view recognised) {
  auto owned = std::make_unique<ShardedCommand>(*this);
  ShardedCommand& plain = *owned;
  driver_ = std::move(owned);
  command_reuse_.OnStartedUnlisted();
  CommandSession session(attempt_, diagnosis_, reuse_);
  const auto status =
      session.Run({.recognised = recognised,
                   .contract = recognised.empty() ? plain.variables()
                                                  : Environment{{kReportVariable, plain.report()}},
                   .status_file = plain.status_file(),
                   .on_sharding = [&] { plain.TakeOwnShard(); }});
  if (auto finish = session.Conclude(status)) {
    End(std::move(*finish));
    return;
  }

  const Termination end = ReadEnd(status);
  if (facts_.listed || (Exists(plain.report()) && !facts_.stopped)) {
    plain.ReadReport(end);
  } else if (end.Clean()) {
    GiveUp(Cause::kEnvironment, NoFrameworkMessage(recognised));
  } else {
    Conclude({});
  }
}

bool ShardSession::RefuseRetryLoops() {
  if (!claim_.refuses_retry_loops) return false;
  const Result<Repository> repository = Repository::Open(std::filesystem::current_path());
  if (!repository) {
    GiveUp(Cause::kEnvironment, "cannot look for retry loops: " + repository.error().message);
    return true;
  }
  const std::vector<Warning> loops = FindRetryLoops(*repository, claim_.suite, environment());
  if (loops.empty()) return false;
  GiveUp(Cause::kEnvironment,
         Format("the tenant refuses the suite, since {} ({}): {}", loops.front().what,
                Name(LintRule::kRetryLoop), loops.front().fix));
  return true;
}

bool ShardSession::RunBuild() {
  if (claim_.suite.build.empty()) return true;
  BuildOutput output(attempt_);
  const Result<bool> restored = output.Restore();
  if (restored && !*restored && !RunStep("build", claim_.suite.build)) return false;
  const Result<> shared = restored ? output.Share() : std::unexpected(restored.error());
  if (!shared) {
    End({.ending =
             shared.error().code == ErrorCode::kInvalid ? Ending::kEnvironment : Ending::kLost,
         .message = "cannot share what `build` made: " + shared.error().message});
  }
  return shared.has_value();
}

bool ShardSession::RunSetup() {
  if (claim_.suite.setup.empty()) return true;
  const TimePoint start = supervisor_.Now();
  const bool succeeded = RunStep("setup", claim_.suite.setup);
  uplink_.Add([&](Report& report) { report.setup = supervisor_.Now() - start; });
  return succeeded;
}

bool ShardSession::RunStep(std::string_view name, const Command& command) {
  const Termination end = Run({.argv = command.Argv()});
  if (facts_.stopped) return Conclude({});
  if (end.status.Is(0) && !end.environment_failed) return true;
  End({.ending = Ending::kEnvironment,
       .message = Format("{} failed: {}\n{}", name,
                         facts_.environment_failure.value_or("it " + end.status.Describe()),
                         LastLines(log_.recent(), 10))});
  return false;
}

Termination ShardSession::Run(const Launch& launch) {
  facts_ = {.listed = facts_.listed};
  log_.AddLine("$ " + ShellJoin(launch.argv));
  log_.Mark();
  Launch streams = launch;
  streams.on_output = [&](std::string_view line) {
    log_.AddLine(line);
    if (launch.on_output) launch.on_output(line);
  };
  return ReadEnd(supervisor_.Run(site_.Spec(launch.argv, launch.variables), streams));
}

Termination ShardSession::ReadEnd(const Result<ExitStatus>& status) {
  facts_.status = status.value_or(ExitStatus{.code = 127});
  facts_.stopped = supervisor_.stopped();
  diagnosis_.Examine(facts_, environment());
  if (!status) facts_.environment_failure = status.error().message;
  return {.status = facts_.status,
          .cut_short = facts_.stopped || !status,
          .environment_failed = facts_.environment_failure.has_value(),
          .premature = facts_.premature};
}

bool ShardSession::Conclude(const ExitConventions& conventions) {
  if (finish_) return false;
  supervisor_.SetTestDeadline(std::nullopt);
  facts_.test_running = running_.has_value();
  facts_.units_unreported = !owed_.empty();
  ExitReading reading = diagnosis_.ReadExit(facts_, conventions, log_.recent());
  if (reading.charge_running_test && running_)
    ChargeRunningTest(*running_, *reading.charge_running_test);
  if (reading.suite_error) AddError(std::move(*reading.suite_error));
  if (facts_.stopped != StopReason::kSignalled) AccountForLastUnit();
  if (reading.finish) End(std::move(*reading.finish));
  return !finish_;
}

void ShardSession::ChargeRunningTest(Position position, const SuiteError& charge) {
  const UnitIndex unit = plan_index_[position];
  const bool owed = owed_.erase(position) > 0;
  if (owed) {
    Send(position, {.outcome = Outcome::kFailed,
                    .cause = charge.cause,
                    .duration = supervisor_.Now() - running_since_,
                    .message = charge.message,
                    .output = log_.recent()});
    diagnosis_.NoteFullDisk();
  } else {
    log_.AddLine(
        "[assay: a test that was only being replayed has crashed or hung: " + charge.message + "]");
  }
  uplink_.Add([&](Report& report) {
    if (owed) report.accounted.push_back(unit);
    report.crashed.push_back(unit);
  });
}

void ShardSession::List(Listing listing) {
  if (finish_) return;
  if (!WithinLimits(listing)) {
    GiveUp(Cause::kEnvironment, TooManyTestsMessage());
    return;
  }
  // It may lack tests, and the shards that list them all would be blamed for the difference.
  if (diagnosis_.blamed_disk()) {
    End({.ending = Ending::kNotRetryable,
         .message = "the disk was full while it listed its tests"});
    supervisor_.Stop(StopReason::kGaveUp);
    return;
  }
  command_reuse_.Decide(listing);
  auto reply = reporter_.List(listing);
  if (!reply || !reply->accepted) {
    End({.ending = reply ? Ending::kNotRetryable : Ending::kLost,
         .message = "its listing was not accepted"});
    supervisor_.Stop(StopReason::kGaveUp);
    return;
  }
  facts_.listed = true;
  fail_fast_ |= listing.stop_after_failures > 0;
  plan_index_ = std::move(reply->plan_index);
  position_.resize(plan_index_.size());
  for (Position position = 0; position < plan_index_.size(); ++position) {
    position_.at(plan_index_[position]) = position;
  }
  if (const Result<> reported = reply->reuses ? command_reuse_.Report(plan_index_) : Result<>();
      !reported)
    GiveUp(Cause::kEnvironment,
           "cannot restore what reused tests wrote: " + reported.error().message);
}

std::vector<Task> ShardSession::NextWork() {
  // The next attempt has services of its own.
  if (finish_ || deaf() || services_.has_failed()) return {};
  const TimePoint asked = supervisor_.Now();
  const Result<Batch> batch = uplink_.AskForWork();
  supervisor_.ExtendTestDeadline(supervisor_.Now() - asked);
  if (!batch) {
    End({.ending = Ending::kLost, .message = batch.error().message});
    return {};
  }
  if (batch->stop) {
    supervisor_.Stop(StopReason::kSignalled);
    return {};
  }
  repeating_ = batch->repeated;
  std::vector<Task> tasks;
  tasks.reserve(batch->steps.size());
  for (const Step& step : batch->steps) {
    tasks.push_back({.position = position_.at(step.unit), .replay = step.replay});
    if (step.replay) continue;
    owed_.insert(tasks.back().position);
    if (repeating_) command_reuse_.OnRepeat(tasks.back().position);
  }
  if (!owed_.empty()) AccountForLastUnit();
  return tasks;
}

void ShardSession::Begin(Position position) {
  if (deaf()) return;
  BeginUnwatched(1);
  running_ = position;
  running_since_ = supervisor_.Now();
  log_.Mark();
}

void ShardSession::BeginUnwatched(std::size_t units) {
  if (const auto& limit = claim_.suite.test_timeout) {
    supervisor_.SetTestDeadline(supervisor_.Now() + *limit * static_cast<std::int64_t>(units));
  }
}

void ShardSession::Idle() {
  if (deaf()) return;
  running_.reset();
  if (const auto& limit = claim_.suite.test_timeout) {
    supervisor_.SetTestDeadline(supervisor_.Now() + std::max(*limit, kLeastTimeBetweenTests));
  }
}

void ShardSession::Observe(Position position, Observation observation) {
  if (deaf()) return;
  Idle();
  diagnosis_.Review(observation);
  const bool failed = observation.outcome == Outcome::kFailed;
  facts_.failure_reported |= failed;
  if (!owed_.contains(position)) {
    if (!failed) return;
    log_.AddLine(Format("[assay: a test failed while it was only being replayed: {}]",
                        FirstLine(observation.message)));
    // The framework may stop at it every time.
    if (fail_fast_)
      uplink_.Add([&](Report& report) { report.crashed.push_back(plan_index_[position]); });
    facts_.failing_fast |= fail_fast_;
    return;
  }
  facts_.failing_fast |= failed && fail_fast_;
  Send(position, std::move(observation));
}

void ShardSession::Send(Position position, Observation observation) {
  observation.unit = plan_index_[position];
  if (observation.outcome == Outcome::kFailed) observation.reproduce = driver_->Reproduce(position);
  command_reuse_.OnResult(position, observation);
  reporter_.Observe(std::move(observation));
}

void ShardSession::Complete(Position position) {
  if (deaf() || owed_.erase(position) == 0) return;
  command_reuse_.OnDone(position, supervisor_.child());
  last_unit_ = plan_index_[position];
  if (!owed_.empty()) AccountForLastUnit();
}

void ShardSession::AccountForLastUnit() {
  if (const auto unit = std::exchange(last_unit_, std::nullopt)) {
    uplink_.Add([&](Report& report) { report.accounted.push_back(*unit); });
  }
}

void ShardSession::AddError(SuiteError error) {
  facts_.failure_reported = true;
  diagnosis_.AddError(std::move(error));
}

void ShardSession::GiveUp(Cause cause, std::string message) {
  if (finish_) return;
  AddError({.cause = cause, .message = message});
  End({.ending = Ending::kNotRetryable, .message = std::move(message)});
  supervisor_.Stop(StopReason::kGaveUp);
}

void ShardSession::End(Finish finish) {
  if (!finish_) finish_ = std::move(finish);
}

}  // namespace assay
