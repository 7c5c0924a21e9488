#include "frameworks/maven/maven_transcript.h"

#include <chrono>
#include <utility>

#include "base/text.h"
#include "formats/json.h"

namespace assay {
namespace {

// Maven's other goals are no tests, so in effect they answer only to the run's timeout.
constexpr std::size_t kTestTimeoutsForOtherGoals = 1000;

}  // namespace

void MavenTranscript::Hear(const boost::json::value& event) {
  const std::string kind = TextAt(event, "event");
  failure_heard_ |= kind == "error";
  if (const std::string key = TextAt(event, "unit"); !key.empty()) {
    if (const auto position = listing_.Find(key)) HearOfUnit(kind, *position, event);
  } else if (kind == "executing") {
    reruns_ = FlagAt(event, "reruns");
  } else if (kind == "opened") {
    jvm_open_ = true;
    Watch();
  } else if (kind == "closed") {
    jvm_open_ = false;
    Watch();
  } else if (kind == "executed") {
    ReleaseHeld();
  } else if (kind == "stopped") {
    stopped_ = true;
  } else if (kind == "broke") {
    broken_goal_ = TextAt(event, "goal");
  } else if (kind == "error") {
    shard_.AddError({.message = TextAt(event, "message"), .output = TextAt(event, "output")});
  }
}

void MavenTranscript::HearOfUnit(std::string_view kind, Position position,
                                 const boost::json::value& event) {
  Progress& unit = units_[position];
  if (kind == "begin") {
    running_.insert(position);
  } else if (kind == "result") {
    HearResult(position, event);
  } else if (kind == "end") {
    running_.erase(position);
    unit.ended = true;
    // A factory that made no test.
    if (unit.reported.empty() && unit.held.empty())
      Report(position, "", {.outcome = Outcome::kSkipped});
    if (unit.held.empty()) shard_.Complete(position);
  }
  Watch();
}

void MavenTranscript::HearResult(Position position, const boost::json::value& event) {
  Progress& unit = units_[position];
  const std::string id = TextAt(event, "case");
  const Outcome outcome = FromName<Outcome>(TextAt(event, "outcome")).value_or(Outcome::kFailed);
  failure_heard_ |= outcome == Outcome::kFailed;
  Observation result{
      .test = TextAt(event, "name"),
      .outcome = outcome,
      .duration = duration_cast<Duration>(std::chrono::microseconds(IntegerAt(event, "micros"))),
      .message = TextAt(event, "message"),
      .output = TextAt(event, "output"),
      .kind = TextAt(event, "kind"),
      .statement = TextAt(event, "statement")};

  if (const auto earlier = unit.reported.find(id); earlier != unit.reported.end()) {
    if (outcome != Outcome::kFailed || earlier->second == Outcome::kFailed) return;
    shard_.AddError({.message = Format("{} ran again, and then failed", result.test),
                     .output = std::move(result.output)});
  } else if (const auto held = unit.held.find(id); held != unit.held.end()) {
    held->second.reran = true;
    if (outcome != Outcome::kPassed) return;
    result.occurrence = held->second.occurrence;
    result.reran = true;
    unit.held.erase(held);
    Report(position, id, std::move(result));
  } else {
    result.occurrence = ++unit.occurrences[result.test];
    if (outcome == Outcome::kFailed && reruns_) {
      unit.held.emplace(id, std::move(result));
    } else {
      Report(position, id, std::move(result));
    }
  }
}

void MavenTranscript::Report(Position position, const std::string& id, Observation result) {
  units_[position].reported.emplace(id, result.outcome);
  shard_.Observe(position, std::move(result));
}

void MavenTranscript::ReleaseHeld() {
  bool released = false;
  for (auto& [position, unit] : units_) {
    if (unit.held.empty()) continue;
    released = true;
    for (auto& [id, failure] : std::exchange(unit.held, {}))
      Report(position, id, std::move(failure));
    if (unit.ended && !running_.contains(position)) shard_.Complete(position);
  }
  if (released) Watch();
}

// An engine other than Jupiter may run several tests at once.
void MavenTranscript::Watch() {
  shard_.Idle();
  if (running_.size() == 1) {
    shard_.Begin(*running_.begin());
  } else if (!running_.empty()) {
    shard_.BeginUnwatched(running_.size());
  } else if (!jvm_open_) {
    shard_.BeginUnwatched(kTestTimeoutsForOtherGoals);
  }
}

void MavenTranscript::Reconcile(const ReportedCase& reported) {
  if (reported.outcome != Outcome::kFailed || failure_heard_ || !running_.empty()) return;
  shard_.AddError({.message = Format("Surefire reports that {} failed, which no result shows: {}",
                                     reported.Id(), reported.message),
                   .output = reported.output});
}

void MavenTranscript::Finish(const Termination& end) {
  ReleaseHeld();
  // --fail-never hides these, and so do some versions of Surefire.
  if (end.Clean() && !stopped_ && running_.size() != 1) {
    if (jvm_open_) {
      shard_.AddError({.message = "the tests' JVM ended early, and nothing shows in which test"});
    } else if (broken_goal_) {
      shard_.AddError({.message = Format("the goal {} failed", *broken_goal_)});
    }
  }
  // Surefire is told to ignore failed tests, so they explain no exit code but fail-fast's.
  shard_.Conclude(
      {.failure_code = stopped_ ? 1 : 0, .if_unreported = "Maven ended without running it"});
}

}  // namespace assay
