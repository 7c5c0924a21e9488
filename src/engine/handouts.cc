#include "engine/handouts.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

bool Handouts::HoldsWork(const AttemptState& attempt) const {
  return std::ranges::any_of(sections_, [&](const auto& section) {
    return attempts_.sole() ? section->dispatcher.HasAssignedWork()
                            : !section->dispatcher.AssignedUnits(attempt.record.shard).empty();
  });
}

Batch Handouts::HandOut(AttemptState& attempt, const Report& report, TimePoint now) {
  const ShardAttempt& record = attempt.record;
  const int worker = attempts_.sole() ? report.worker : record.shard;
  if (!attempt.sections.contains(report.section) || attempt.listed_other_tests ||
      record.preempted || book_.stopping() || worker < 0 || worker >= kMaxShards)
    return {};
  Section& section = sections_[report.section];
  attempt.asked = true;
  if (section.Done()) return {.failures = section.ledger.Failures()};
  if (section.halted) return {};

  // Until a batch has been timed, the listing is the best guide to what a process costs to start.
  Duration overhead = attempt.took_work
                          ? now - attempt.batch_started - attempt.time_in_batch_tests
                          : record.listed.value_or(now) - record.started - record.setup;
  if (section.listing.closes) overhead = std::max<Duration>(section.listing.worker_start, 1ms);
  // A process that is this slow to start, such as a JVM, also runs slowly until it is warm.
  constexpr int kStartsToWarmUp = 8;
  if (section.listing.worker_start >= 1s) overhead *= kStartsToWarmUp;
  Batch batch = section.dispatcher.Take(worker, overhead);
  for (Step& step : batch.steps) {
    if (!step.replay)
      section.ledger.Inherit(step.unit, attempts_.shards()[record.shard].false_starts);
    step.unit += section.plan.first;
  }
  attempt.took_work |= !batch.steps.empty();
  attempt.batch_started = now;
  attempt.time_in_batch_tests = {};
  return batch;
}

std::optional<Handouts::Holding> Handouts::HoldingOf(const AttemptState& attempt,
                                                     UnitIndex unit) const {
  Section* section = sections_.Holding(unit);
  if (section == nullptr) return std::nullopt;
  unit -= section->plan.first;
  const std::optional<int> worker = section->dispatcher.HolderOf(unit);
  if (!worker || (!attempts_.sole() && worker != attempt.record.shard)) return std::nullopt;
  return Holding{.section = *section, .worker = *worker, .unit = unit};
}

void Handouts::Ingest(AttemptState& attempt, Report& report) {
  for (Observation& observation : report.observations) Observe(attempt, std::move(observation));
  for (const Overhead& overhead : report.overheads) {
    if (const auto held = HoldingOf(attempt, overhead.unit))
      held->section.ledger.AddOverhead(held->unit, std::max(overhead.duration, Duration()));
  }
  for (const UnitIndex unit : report.empty) {
    const auto held = HoldingOf(attempt, unit);
    if (held && held->section.listing.closes && held->section.ledger.MarkEmpty(held->unit))
      run_.empty_units.push_back(unit);
  }
  for (const UnitIndex unit : report.accounted) Account(attempt, unit);
  for (const UnitIndex unit : report.crashed) {
    if (Section* section = sections_.Holding(unit))
      attempt.progressed |= section->dispatcher.NeverReplay(unit - section->plan.first);
  }
  for (const WorkerExit& exit : report.exits) EndWorker(attempt, exit);
  run_.counts = sections_.TestCounts();
}

void Handouts::Observe(AttemptState& attempt, Observation observation) {
  const auto held = HoldingOf(attempt, observation.unit);
  if (!held) return;
  Section& section = held->section;
  attempt.sent_unconfirmed |= observation.unconfirmed;
  const bool failed = observation.outcome == Outcome::kFailed;
  attempt.troubled |= failed;
  const PlannedUnit& unit = section.plan.units[held->unit];
  observation.reused &= !unit.runs() && !failed;
  if (observation.reused) {
    run_.reuse.saved += std::exchange(observation.duration, {});
    ++run_.reuse.from[unit.why];
  }
  attempt.time_in_batch_tests += observation.duration;
  if (observation.is_new) planner_.repeats().Repeat(section, held->unit);
  if (!attempts_.sole() || observation.shard < 0 || observation.shard >= kMaxShards)
    observation.shard.reset();
  run_.shards = std::max(run_.shards, observation.shard.value_or(0) + 1);

  const std::string name =
      failed ? Clip(observation.test.empty() ? unit.id : observation.test, kMaxMessageBytes) : "";
  observation.unit = held->unit;
  if (!section.ledger.Record(std::move(observation), attempt.record) && failed)
    book_.AddNote(Format("{} was settled, then failed while it only ran along with a retry", name));
  CollectResults(section);
}

void Handouts::Account(AttemptState& attempt, UnitIndex unit) {
  const auto held = HoldingOf(attempt, unit);
  if (!held) return;
  Ledger& ledger = held->section.ledger;
  // Only a fixed shard can be accounted for with no result.
  if (held->section.plan.dispatch != Dispatch::kStatic && !ledger.HasResults(held->unit)) return;
  attempt.progressed |= !ledger.IsSettled(held->unit);
  Follow(ledger.Close(held->unit), *held);
  CollectResults(held->section);
}

void Handouts::CollectResults(Section& section) {
  for (TestResult& result : section.ledger.TakeResults()) {
    planner_.See(result);
    book_.changes().results.push_back(std::move(result));
    book_.MarkChanged();
  }
}

void Handouts::Follow(NextStep step, const Holding& holding, std::optional<std::uint32_t> limit) {
  Section& section = holding.section;
  if (step == NextStep::kRunAgain) {
    section.dispatcher.Return(holding.worker, holding.unit, limit);
  } else {
    section.dispatcher.Settle(holding.worker, holding.unit);
    const PlannedUnit& unit = section.plan.units[holding.unit];
    if (unit.runs()) planner_.estimate().CountDone(unit.estimate);
  }
}

std::vector<int> Handouts::WorkersOf(const AttemptState& attempt, const Section& section) const {
  return attempts_.sole() ? section.dispatcher.Holders() : std::vector{attempt.record.shard};
}

void Handouts::TakeBackAll(const AttemptState& attempt, Ending ending) {
  for (const auto& section : sections_) {
    for (const int worker : WorkersOf(attempt, *section)) {
      TakeBack(attempt, {.worker = worker, .ending = ending}, *section);
      section->dispatcher.Release(worker);
    }
  }
  run_.counts = sections_.TestCounts();
}

void Handouts::EndWorker(AttemptState& attempt, const WorkerExit& exit) {
  if (!attempt.sections.contains(exit.section) || exit.worker < 0 || exit.worker >= kMaxShards)
    return;
  Section& section = sections_[exit.section];
  for (const UnitIndex unit : exit.cut_short) {
    const auto held = HoldingOf(attempt, unit);
    if (!held || &held->section != &section) continue;
    attempt.progressed |= !section.ledger.IsSettled(held->unit);
    Follow(section.ledger.Interrupt(held->unit, {.cause = Cause::kTest}), *held);
  }
  WorkerExit own = exit;
  if (!attempts_.sole()) own.worker = attempt.record.shard;
  TakeBack(attempt, own, section);
  // Where each shard has a runner, a retry gets a new one of those too.
  section.dispatcher.Release(own.worker, attempts_.sole());
}

void Handouts::TakeBack(const AttemptState& attempt, const WorkerExit& exit, Section& section) {
  const int worker = exit.worker;
  const Ending ending = exit.ending;
  const std::vector<UnitIndex> hand = section.dispatcher.AssignedUnits(worker);
  const auto size = static_cast<std::uint32_t>(hand.size());
  const std::optional<Cause> cause = CauseOf(ending);
  const bool cut_off = attempt.ended_from_outside && ending == Ending::kEnvironment;
  const bool runner_died = ending == Ending::kLost || cut_off;
  for (const UnitIndex unit : hand) {
    if (!cause) {
      section.dispatcher.Return(worker, unit);
      continue;
    }
    // The first unreported unit is the likeliest to have been running. Since one of these may be
    // what kills its runner, they come back in smaller batches until it stands alone.
    const bool first = unit == hand.front();
    std::optional<std::uint32_t> limit;
    if (runner_died) limit = first ? 1 : size / 2;
    // As when a whole pod is killed for its memory: the tests behind that one keep their retry.
    if (cut_off && !first) {
      section.dispatcher.Return(worker, unit, limit);
      continue;
    }
    if (ending == Ending::kCrashed) limit = (size + 63) / 64;
    const NextStep step =
        section.ledger.Interrupt(unit, {.cause = *cause,
                                        .may_have_run = first || ending != Ending::kLost,
                                        .alone = size == 1,
                                        .displaced = attempt.displaced});
    const bool settled = step == NextStep::kSettled || ending == Ending::kNotRetryable;
    if (settled && runner_died) section.dispatcher.NeverReplay(unit);
    Follow(settled ? NextStep::kSettled : NextStep::kRunAgain,
           {.section = section, .worker = worker, .unit = unit}, limit);
    book_.changes().interrupted_units.push_back({.unit = section.plan.first + unit,
                                                 .shard_attempt = attempt.record.number,
                                                 .cause = *cause,
                                                 .message = Clip(exit.message, kMaxMessageBytes)});
  }
  CollectResults(section);
}

}  // namespace assay
