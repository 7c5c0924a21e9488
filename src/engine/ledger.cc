#include "engine/ledger.h"

#include <algorithm>

#include "engine/failure_signature.h"

namespace assay {
namespace {

FailureIdentity BlameFor(const Observation& failure, RunReason reason) {
  FailureIdentity blame = IdentifyFailure(failure);
  blame.unreached = reason == RunReason::kSurroundings || reason == RunReason::kUnseen ||
                    reason == RunReason::kAudit;
  return blame;
}

}  // namespace

void Numbering::AddSection(Plan& section) {
  if (!std::exchange(has_section_, true)) {
    unread_ = &section;
    return;
  }
  for (PlannedUnit& unit : section.units) unit.occurrence = NextOccurrence(unit.id);
}

int Numbering::NextOccurrence(std::string_view name) {
  if (const Plan* first = std::exchange(unread_, nullptr)) {
    for (const PlannedUnit& unit : first->units) ++occurrences_[unit.id];
  }
  return ++occurrences_[name];
}

Ledger::Ledger(const Plan& plan, int retries, Numbering& numbering)
    : plan_(plan),
      retries_(retries),
      numbering_(numbering),
      units_(plan.units.size()),
      unaccounted_units_(std::ranges::count_if(plan.units, &PlannedUnit::selected)) {
  for (std::size_t unit = 0; unit < units_.size(); ++unit) {
    units_[unit].own.occurrence = plan.units[unit].occurrence;
  }
  // Until it has a result, a unit stands for one missing test. A fixed shard is no test.
  if (plan.dispatch != Dispatch::kStatic) counts_.missing = unaccounted_units_;
}

Ledger::Test& Ledger::FindTest(const Observation& observation) {
  const std::string& id = plan_.units[observation.unit].id;
  const std::string& name = observation.test.empty() ? id : observation.test;
  if (name == id && observation.occurrence == 1) return units_[observation.unit].own;
  const auto [entry, is_new] =
      discovered_.try_emplace({observation.unit, name, observation.occurrence});
  if (is_new)
    entry->second.occurrence = numbering_.NextOccurrence(std::get<std::string>(entry->first));
  return entry->second;
}

void Ledger::Repeat(UnitIndex unit, int times, bool to_the_end) {
  repetitions_[unit] = {.left = times, .to_the_end = to_the_end};
}

bool Ledger::MustRepeat(UnitIndex index) const {
  const auto found = repetitions_.find(index);
  return found != repetitions_.end() && found->second.left > 0;
}

bool Ledger::OwesRepeats() const {
  return std::ranges::any_of(repetitions_, [](const auto& entry) { return entry.second.left > 0; });
}

bool Ledger::Record(Observation observation, const ShardAttempt& source) {
  UnitRecord& unit = units_[observation.unit];
  if (unit.settled) return false;
  Test& test = FindTest(observation);
  // A test may have been skipped only because another had failed, so a retry that runs it counts.
  const bool runs_at_last =
      test.standing.status() != Status::kPassed && observation.outcome != Outcome::kSkipped;
  const bool settled = test.standing.attempted() && !test.standing.open() && !runs_at_last &&
                       !MustRepeat(observation.unit);
  if (settled || test.last_attempt == unit.attempt) return false;
  if (const auto held = held_back_.find(observation.unit); held != held_back_.end()) {
    if (auto earlier = held->second.extract(&test)) Enter(test, std::move(earlier.mapped()));
  }

  const bool failed = observation.outcome == Outcome::kFailed;
  const bool failed_last_time = test.last_cause && test.last_attempt == unit.attempt - 1;
  SharedOptional<FailureIdentity> blame;
  if (failed && observation.cause == Cause::kTest)
    blame.emplace() = BlameFor(observation, plan_.units[observation.unit].reason);
  if (observation.outcome == Outcome::kSkipped && !test.standing.attempted() && &test == &unit.own)
    repetitions_.erase(observation.unit);
  TestResult result{
      .unit = observation.unit,
      .test = observation.test.empty() ? plan_.units[observation.unit].id : observation.test,
      .occurrence = test.occurrence,
      .attempt = unit.attempt,
      .outcome = observation.outcome,
      .cause = failed ? std::optional(observation.cause) : std::nullopt,
      .previous_cause = failed_last_time ? test.last_cause : unit.last_cause,
      .after_interruption = unit.interrupted,
      .reran = observation.reran,
      .shard_attempt = source.number,
      .shard = observation.shard.value_or(source.shard),
      .node = source.node,
      .duration = observation.duration,
      .message = std::move(observation.message),
      .output = std::move(observation.output),
      .reproduce = std::move(observation.reproduce),
      .blame = std::move(blame),
      .reused_from = observation.reused ? plan_.units[observation.unit].why : ""};

  test.last_attempt = unit.attempt;
  test.last_cause = result.cause;
  test.duration = result.duration;
  if (failed) unit.failure_in_attempt = result.cause;
  unit.no_retry |= failed && observation.final;
  if (observation.unconfirmed && &test != &unit.own && !test.standing.attempted()) {
    held_back_[observation.unit].emplace(&test, std::move(result));
  } else {
    Enter(test, std::move(result));
  }
  return true;
}

void Ledger::Enter(Test& test, TestResult result) {
  UnitRecord& unit = units_[result.unit];
  const auto tally = [&](int sign) {
    Count(counts_, test.standing, sign);
    if (test.standing.open()) unit.open_tests += sign;
    if (test.standing.status() == Status::kFailed) unit.failed_tests += sign;
  };
  if (!unit.has_results && plan_.dispatch != Dispatch::kStatic) --counts_.missing;
  if (test.standing.attempted()) tally(-1);
  test.standing.Add(result);
  tally(1);

  unit.has_results = true;
  if (!result.cause) unit.duration += result.duration;
  result.sequence = numbering_.NextSequence();
  result.unit += plan_.first;
  results_.push_back(std::move(result));
}

bool Ledger::MarkEmpty(UnitIndex unit) {
  if (std::exchange(units_[unit].has_results, true)) return false;
  --counts_.missing;
  repetitions_.erase(unit);
  return true;
}

void Ledger::AddOverhead(UnitIndex unit, Duration duration) {
  if (!units_[unit].accounted) units_[unit].duration += duration;
}

NextStep Ledger::Close(UnitIndex index) {
  UnitRecord& unit = units_[index];
  if (unit.settled) return NextStep::kSettled;
  held_back_.erase(index);
  if (!std::exchange(unit.accounted, true)) --unaccounted_units_;
  unit.last_cause = unit.failure_in_attempt;
  if (MustRepeat(index) && unit.failure_in_attempt.value_or(Cause::kTest) == Cause::kTest) {
    Repetition& repetition = repetitions_[index];
    ++repetition.done;
    repetition.left = unit.open_tests == 0 || repetition.to_the_end ? repetition.left - 1 : 0;
    return EndAttempt(index, repetition.left > 0);
  }
  // An attempt that left a failed test out has had its chance as well.
  if (unit.open_tests > 0) ++unit.charged;
  return EndAttempt(index, unit.open_tests > 0);
}

NextStep Ledger::Interrupt(UnitIndex index, const Interruption& interruption) {
  UnitRecord& unit = units_[index];
  const bool lost = interruption.cause == Cause::kPlatform;
  // A lost runner says nothing about the tests, so it draws on a separate allowance.
  if (lost && !interruption.displaced) ++unit.losses;
  if (unit.settled) {
    const bool given_up = !lost || (interruption.alone && unit.losses > kLossAllowance);
    // The closing runner will not see it, so no gate may be judged.
    if (given_up && std::exchange(unit.accounted, false)) ++unaccounted_units_;
    return given_up ? NextStep::kSettled : NextStep::kRunAgain;
  }
  if (!lost || unit.failure_in_attempt) ++unit.charged;
  unit.interrupted |= interruption.may_have_run;
  unit.last_cause = interruption.cause;
  // A unit is not given up for a loss that a neighbour may have caused.
  const bool given_up = lost && interruption.alone && unit.losses > kLossAllowance;
  return EndAttempt(index,
                    !given_up && (!unit.accounted || unit.open_tests > 0 || MustRepeat(index)));
}

NextStep Ledger::EndAttempt(UnitIndex index, bool may_run_again) {
  UnitRecord& unit = units_[index];
  ++unit.attempt;
  unit.failure_in_attempt.reset();
  if (may_run_again && !unit.no_retry && unit.charged <= retries_) return NextStep::kRunAgain;
  unit.settled = true;
  if (auto held = held_back_.extract(index)) {
    // By name, since the order of addresses would differ when the journal is played again.
    for (auto entry = discovered_.lower_bound({index, "", 0}); !held.mapped().empty(); ++entry) {
      if (auto result = held.mapped().extract(&entry->second))
        Enter(entry->second, std::move(result.mapped()));
    }
  }
  final_failures_ += unit.failed_tests;
  return NextStep::kSettled;
}

void Ledger::Inherit(UnitIndex index, const std::vector<Cause>& false_starts) {
  UnitRecord& unit = units_[index];
  if (unit.attempt > 1) return;
  for (const Cause cause : false_starts) {
    ++unit.attempt;
    if (cause != Cause::kPlatform) ++unit.charged;
    unit.last_cause = cause;
  }
}

std::vector<FinalFailure> Ledger::Failures() const {
  std::vector<FinalFailure> failures;
  const auto add = [&](const Test& test, UnitIndex unit, const std::string& name, int occurrence) {
    const Status status = test.standing.status();
    if (!test.standing.attempted() || status == Status::kPassed || status == Status::kSkipped)
      return;
    failures.push_back({.unit = plan_.first + unit,
                        .test = name,
                        .occurrence = occurrence,
                        .excused = status == Status::kQuarantined});
  };
  for (UnitIndex unit = 0; unit < units_.size(); ++unit) add(units_[unit].own, unit, "", 1);
  for (const auto& [key, test] : discovered_)
    add(test, std::get<UnitIndex>(key), std::get<std::string>(key), std::get<int>(key));
  return failures;
}

std::vector<std::pair<std::string_view, Duration>> Ledger::DiscoveredPasses() const {
  std::vector<std::pair<std::string_view, Duration>> passes;
  for (const auto& [key, test] : discovered_) {
    if (test.occurrence == 1 && test.standing.status() == Status::kPassed &&
        !test.standing.reused())
      passes.emplace_back(std::get<std::string>(key), test.duration);
  }
  return passes;
}

std::optional<Duration> Ledger::Measured(UnitIndex index) const {
  const UnitRecord& unit = units_[index];
  if (!unit.accounted || unit.open_tests > 0) return std::nullopt;
  if (MustRepeat(index)) return std::nullopt;
  const auto repeated = repetitions_.find(index);
  return unit.duration / (repeated == repetitions_.end() ? 1 : std::max(repeated->second.done, 1));
}

}  // namespace assay
