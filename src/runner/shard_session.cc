#include "runner/shard_session.h"

#include <re2/re2.h>

#include <algorithm>
#include <csignal>

#include "base/text.h"
#include "frameworks/registry.h"
#include "frameworks/retry_loops.h"
#include "runner/full_disk.h"

namespace assay {
namespace {

// Shared fixtures and the reports written at exit may take longer than any one test.
constexpr Duration kLeastTimeBetweenTests = 30s;

bool WithinLimits(const Listing& listing) {
  std::size_t bytes = 0;
  for (const Unit& unit : listing.units) {
    if (unit.id.size() > kMaxTestIdBytes) return false;
    bytes += unit.id.size();
  }
  return listing.units.size() <= kMaxTests && bytes <= kMaxListingBytes;
}

}  // namespace

ShardSession::ShardSession(const Attempt& attempt, ShardServices& services)
    : claim_(attempt.claim),
      site_(attempt.site),
      supervisor_(attempt.supervisor),
      uplink_(attempt.uplink),
      outbox_(attempt.outbox),
      log_(attempt.outbox.log()),
      services_(services),
      fail_fast_(claim_.suite.fail_fast) {
  for (const std::string& pattern : claim_.suite.environment_patterns) {
    environment_patterns_.push_back(std::make_unique<RE2>(pattern, RE2::Quiet));
  }
}

ShardSession::~ShardSession() = default;

Finish ShardSession::Perform() {
  if (RunSetup() && !RefuseRetryLoops()) {
    const auto framework = ChooseFramework(claim_.suite, environment());
    if (framework) {
      adapter_ = framework->make(*this);
      adapter_->Drive();
    } else {
      GiveUp(Cause::kPlatform, framework.error().message);
    }
  }
  return finish_.value_or(Finish{.ending = Ending::kDone});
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
                Name(Habit::kRetryLoop), loops.front().fix));
  return true;
}

bool ShardSession::RunSetup() {
  if (claim_.suite.setup.empty()) return true;
  const TimePoint start = supervisor_.Now();
  const Termination end = Run({.argv = claim_.suite.setup.Argv()});
  uplink_.Add([&](Report& report) { report.setup = supervisor_.Now() - start; });
  if (facts_.stopped) return Conclude({});
  if (end.status.Is(0) && !end.environment_failed) return true;
  End({.ending = Ending::kEnvironment,
       .message = Format("setup failed: {}\n{}",
                         facts_.environment_failure.value_or("it " + end.status.Describe()),
                         LastLines(log_.recent(), 10))});
  return false;
}

std::optional<Path> ShardSession::shared_folder() const {
  const Path folder = EnvironmentVariable(kRunnerSharedVariable);
  return folder.empty() ? std::nullopt : std::optional(folder);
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
  const auto status = supervisor_.Run(site_.Spec(launch.argv, launch.variables), streams);

  facts_.status = status.value_or(ExitStatus{.code = 127});
  facts_.stopped = supervisor_.stopped();
  facts_.premature = site_.TakePrematureExit();
  facts_.environment_failure = site_.TakeInfrastructureFailure();
  if (!status) facts_.environment_failure = status.error().message;
  // A kill that broke nothing is the test's own affair. One that a result will show is taken there.
  if (facts_.status.signal != 0 || facts_.status.Is(128 + SIGKILL)) {
    if (auto kill = site_.TakeMemoryKill()) facts_.environment_failure = std::move(kill);
  }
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
  ExitReading reading = ReadExit(facts_, conventions, claim_.suite);
  // What looks like the suite's own crash may be the environment's.
  if (!facts_.stopped && !facts_.environment_failure && (reading.suite_error || running_)) {
    facts_.environment_failure = TakeOutsideFault();
    if (!facts_.environment_failure && MatchesEnvironmentPattern(LastLines(log_.recent(), 50))) {
      facts_.environment_failure =
          Format("the command {}, and its output matches environmentPatterns\n{}",
                 facts_.status.Describe(), LastLines(log_.recent(), 10));
    }
    reading = ReadExit(facts_, conventions, claim_.suite);
  }

  if (reading.charge_running_test && running_)
    ChargeRunningTest(*running_, *reading.charge_running_test);
  if (reading.suite_error) {
    reading.suite_error->output = LastLines(log_.recent(), 40);
    if (IsDiskFull(environment())) BlameFullDisk(*reading.suite_error);
    AddError(std::move(*reading.suite_error));
  }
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
  } else {
    log_.AddLine(
        "[assay: a test that was only being replayed has crashed or hung: " + charge.message + "]");
  }
  uplink_.Add([&](Report& report) {
    if (owed) report.accounted.push_back(unit);
    report.crashed.push_back(unit);
  });
}

void ShardSession::List(const Listing& listing) {
  if (finish_) return;
  if (!WithinLimits(listing)) {
    GiveUp(Cause::kEnvironment, TooManyTestsMessage());
    return;
  }
  // It may lack tests, and the shards that list them all would be blamed for the difference.
  if (blamed_disk_) {
    End({.ending = Ending::kHopeless, .message = "the disk was full while it listed its tests"});
    supervisor_.Stop(StopReason::kGaveUp);
    return;
  }
  auto reply = outbox_.List(listing);
  if (!reply || !reply->accepted) {
    End({.ending = reply ? Ending::kHopeless : Ending::kLost,
         .message = "its listing was not accepted"});
    supervisor_.Stop(StopReason::kGaveUp);
    return;
  }
  facts_.listed = true;
  dispatch_ = listing.dispatch;
  fail_fast_ |= listing.stop_after_failures > 0;
  plan_index_ = std::move(reply->plan_index);
  position_.resize(plan_index_.size());
  for (Position position = 0; position < plan_index_.size(); ++position) {
    position_.at(plan_index_[position]) = position;
  }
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
    if (!step.replay) owed_.insert(tasks.back().position);
  }
  if (!owed_.empty()) AccountForLastUnit();
  return tasks;
}

void ShardSession::Begin(Position position) {
  if (deaf()) return;
  BeginUnwatched(1);
  running_ = position;
  running_since_ = supervisor_.Now();
  // A pulling framework speaks on a pipe of its own, so its output is not in step with this call.
  if (dispatch_ != Dispatch::kPull) log_.Mark();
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
  // A test that skips itself for want of its service has proved nothing.
  if (observation.outcome == Outcome::kSkipped && services_.Failure())
    observation.outcome = Outcome::kFailed;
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
  if (const auto fault = failed ? TakeOutsideFault() : std::nullopt) {
    observation.cause = Cause::kEnvironment;
    observation.message = Format("{}\n{}", *fault, observation.message);
  }
  if (failed && (MatchesEnvironmentPattern(observation.message) ||
                 MatchesEnvironmentPattern(observation.output))) {
    observation.cause = Cause::kEnvironment;
  }
  facts_.failing_fast |= failed && fail_fast_;
  Send(position, std::move(observation));
}

void ShardSession::Send(Position position, Observation observation) {
  observation.unit = plan_index_[position];
  if (observation.outcome == Outcome::kFailed) {
    observation.reproduce = adapter_->Reproduce(position);
    // The cause stays, or a test could fill the disk to have a retry wipe out its failure.
    if (IsDiskFull(environment())) Note("the disk was full when a test failed");
  }
  outbox_.Observe(std::move(observation));
}

void ShardSession::Complete(Position position) {
  if (deaf() || owed_.erase(position) == 0) return;
  last_unit_ = plan_index_[position];
  if (!owed_.empty()) AccountForLastUnit();
}

std::optional<std::string> ShardSession::TakeOutsideFault() {
  if (auto kill = site_.TakeMemoryKill()) return kill;
  return services_.Failure();
}

void ShardSession::BlameFullDisk(SuiteError& error) {
  if (error.cause != Cause::kTest) return;
  error.cause = Cause::kEnvironment;
  error.message.insert(0, "the disk was full: ");
  blamed_disk_ = true;
}

void ShardSession::AccountForLastUnit() {
  if (const auto unit = std::exchange(last_unit_, std::nullopt)) {
    uplink_.Add([&](Report& report) { report.accounted.push_back(*unit); });
  }
}

void ShardSession::AddError(SuiteError error) {
  facts_.failure_reported = true;
  const std::string_view output =
      error.output.empty() ? LastLines(log_.recent(), 40) : std::string_view(error.output);
  if (TellsOfFullDisk(error.message) || TellsOfFullDisk(output)) BlameFullDisk(error);
  outbox_.AddError(std::move(error));
}

void ShardSession::GiveUp(Cause cause, std::string message) {
  if (finish_) return;
  AddError({.cause = cause, .message = message});
  End({.ending = Ending::kHopeless, .message = std::move(message)});
  supervisor_.Stop(StopReason::kGaveUp);
}

void ShardSession::End(Finish finish) {
  if (!finish_) finish_ = std::move(finish);
}

bool ShardSession::MatchesEnvironmentPattern(std::string_view text) const {
  return std::ranges::any_of(environment_patterns_, [&](const auto& pattern) {
    return RE2::PartialMatch({text.data(), text.size()}, *pattern);
  });
}

}  // namespace assay
