#include "engine/planner.h"

#include <algorithm>

#include "base/text.h"
#include "engine/planning.h"
#include "features/selection/rules/priority_prefix.h"
#include "scheduler/shard_sizing.h"

namespace assay {
namespace {

Listing WithoutUnits(const Listing& listing) {
  return {.framework = listing.framework,
          .dispatch = listing.dispatch,
          .stop_after_failures = listing.stop_after_failures,
          .key = listing.key,
          .closes = listing.closes,
          .workers = listing.workers,
          .serial = Clip(listing.serial, kMaxMessageBytes),
          .ordered = listing.ordered,
          .worker_start = listing.worker_start};
}

int CountGroups(const Plan& plan) {
  std::vector<bool> selected(plan.units.size());
  for (const PlannedUnit& unit : plan.units)
    selected[unit.group] = selected[unit.group] || unit.runs();
  return static_cast<int>(std::ranges::count(selected, true));
}

}  // namespace

bool ListsAlone(const Run& run) {
  return run.suite.reuse.enabled ||
         (!run.on_server && !run.folder.empty() && !IsCommandSuite(run.suite));
}

Planner::Planner(const RunInputs& inputs, RunBook& book, Attempts& attempts, Sections& sections,
                 Closing& closing)
    : book_(book),
      attempts_(attempts),
      sections_(sections),
      closing_(closing),
      most_shards_(inputs.most_shards),
      most_workers_(inputs.most_workers.value_or(1)),
      repeats_(run_, inputs.selection.has_value()) {
  if (inputs.selection) selection_.emplace(inputs.selection->begin(), inputs.selection->end());
}

int Planner::WorkersToReserve() const {
  return attempts_.sole() ? std::min(run_.suite.shards.value_or(most_shards_), most_workers_) : 1;
}

Result<ListingReply> Planner::List(int number, const Listing& listing, TimePoint now) {
  ASSAY_TRY(attempts_.CheckLive(number));
  const Section* known = sections_.Find(listing);
  const bool too_many =
      known == nullptr && (sections_.UnitCount() + listing.units.size() > kMaxTests ||
                           sections_.size() >= kMaxListings);
  if (listing.framework.empty() || too_many ||
      (listing.dispatch == Dispatch::kStatic && std::ssize(listing.units) != run_.shards)) {
    return Invalid(
        "a listing names its framework, and a static one has a unit for each shard; a run has {} "
        "units at most, in {} listings",
        WithThousands(kMaxTests), WithThousands(kMaxListings));
  }
  journal::Listed entry{.attempt = number, .listing = WithoutUnits(listing), .units = 0};
  Plan plan;
  if (known == nullptr) {
    const bool whole = listing.ordered && run_.suite.shards.value_or(1) == 1;
    plan = MakePlan(listing, run_.suite.split_by, history_, whole);
    const auto is_decided = [](const Unit& unit) { return unit.reason != RunReason::kUndecided; };
    if (run_.suite.reuse.enabled ? !ReusesWholeGroups(plan)
                                 : std::ranges::any_of(listing.units, is_decided))
      return Invalid("only a run with `reuse` may reuse units, and only in whole groups");
    entry.units = plan.units.size();
    if (!selection_) entry.choice = ChooseUnits(run_, plan, history_, failures_);
  }
  auto matched = MatchListing(known == nullptr ? plan : known->plan, listing);
  if (!matched) entry.difference = Clip(matched.error().message, kMaxMessageBytes);
  const Section& section = TakeListing(entry, std::move(plan), now);
  if (!matched) return ListingReply();

  for (UnitIndex& unit : *matched) unit += section.plan.first;
  ListingReply reply{
      .accepted = true, .plan_index = std::move(*matched), .section = section.number};
  const int lister = attempts_[number].record.shard;
  reply.reuses = std::ranges::any_of(section.dispatcher.AssignedUnits(lister), [&](UnitIndex unit) {
    return !section.plan.units[unit].runs();
  });
  if (attempts_.sole()) {
    reply.workers = std::clamp(CountGroups(section.plan), 1, section.workers);
    // Starts that run side by side each find a shard.
    reply.shards = run_.suite.shards ? section.workers : std::max(section.workers, most_shards_);
  }
  return reply;
}

Section& Planner::TakeListing(const journal::Listed& entry, Plan plan, TimePoint now) {
  book_.Record(entry, now);
  const Listing& listing = entry.listing;
  AttemptState& attempt = attempts_[entry.attempt];
  if (!attempt.record.listed) attempt.record.listed = now;
  if (attempts_.sole() && !listing.closes) {
    // The command shards itself, so each shard needs a runner of its own after all.
    attempt.record.sole = false;
    attempt.record.reserved = ShardRequest(run_.suite);
    attempts_.GiveEachShardARunner(run_.shards);
  }
  book_.changes().attempts.push_back(attempt.record);

  Section* section = sections_.Find(listing);
  if (section == nullptr) {
    section = &Freeze(entry, std::move(plan), now);
  } else if (listing.closes && entry.difference.empty() &&
             !attempt.sections.contains(section->number)) {
    // Native results are stored only where several runners share a start. The others went with the
    // runner that had them.
    const bool were_stored = std::exchange(section->listing.closes, true) && !attempts_.sole();
    if (!were_stored) section->dispatcher.Reopen();
  }
  attempt.sections.insert(section->number);
  if (entry.difference.empty()) return *section;
  if (!std::ranges::any_of(attempts_, &AttemptState::listed_other_tests)) {
    book_.AddError({.cause = Cause::kTest, .message = entry.difference});
  }
  attempt.listed_other_tests = true;
  return *section;
}

Section& Planner::Freeze(const journal::Listed& entry, Plan plan, TimePoint now) {
  const Listing& listing = entry.listing;
  if (sections_.empty()) BeginPlan(entry, now);
  if (listing.closes) run_.starts = std::max(run_.starts, 1);
  plan.first = sections_.UnitCount();
  if (selection_) Narrow(plan, *selection_);
  const PlanChoice choice = entry.choice.value_or(PlanChoice());
  FollowChoice(choice, plan);
  run_.planned_units += std::ranges::count_if(plan.units, &PlannedUnit::selected);
  run_.guessed_units += std::ranges::count_if(
      plan.units, [](const PlannedUnit& unit) { return unit.selected && unit.guessed; });

  const int workers = ChooseWorkers(listing, plan);
  const int lister = attempts_[entry.attempt].record.shard;
  const bool keeps_order = listing.ordered || !listing.serial.empty();
  DispatchOptions options{.shards = workers,
                          .fail_fast = run_.suite.fail_fast || listing.stop_after_failures > 0,
                          .priority_prefix = keeps_order
                                                 ? std::vector<UnitIndex>()
                                                 : PriorityPrefix(plan, choice.likely, workers),
                          .pooled = attempts_.sole() && plan.dispatch == Dispatch::kPool &&
                                    (!keeps_order || workers > 1),
                          .ordered = listing.ordered,
                          .repeats = run_.repeats > 0 || run_.suite.repeat_new > 1,
                          .reuser = lister};
  Section& section =
      sections_.Add(listing, std::move(plan), std::move(options), run_.suite.retries);
  const int number = section.number;
  closing_.OnNewSection(entry.attempt, number);

  // The lister goes first, or a small section would wait for a shard that is busy elsewhere.
  if (!attempts_.sole() && number > 0) section.dispatcher.Reserve(lister);
  for (int shard = 0; shard < std::ssize(attempts_.shards()) && !attempts_.sole(); ++shard) {
    if (attempts_.shards()[shard].retired) {
      section.dispatcher.Retire(shard);
    } else if ((attempts_.shards()[shard].tries > 0 || (run_.suite.shards && ListsAlone(run_))) &&
               (number == 0 || shard != lister)) {
      section.dispatcher.Reserve(shard);
    }
  }
  repeats_.PlanFor(section);
  run_.counts = sections_.TestCounts();
  book_.changes().sections.push_back(&section.plan);
  return section;
}

void Planner::BeginPlan(const journal::Listed& entry, TimePoint now) {
  const Listing& listing = entry.listing;
  const ShardAttempt& lister = attempts_[entry.attempt].record;
  estimate_.Begin(now - lister.started, now);
  run_.framework = listing.framework;
  run_.dispatch = listing.dispatch;
  if (!run_.suite.image.empty() && lister.pod.empty())
    book_.AddNote("`image` is for Kubernetes; these tests ran on this machine, outside it");
}

// Returns how many workers share the new section, and raises the run's shards to match.
int Planner::ChooseWorkers(const Listing& listing, const Plan& plan) {
  // A sole runner's worker costs its whole start, since the alternative may be to start none.
  const Workload own = EstimatedWorkload(plan, 4 * listing.worker_start);
  estimate_.Add(own);
  if (plan.dispatch == Dispatch::kStatic) return run_.shards;
  if (run_.suite.shards)
    return attempts_.sole() ? std::min(run_.shards, most_workers_) : run_.shards;

  if (!listing.serial.empty()) {
    if (plan.units.size() > 1) {
      book_.AddNote(
          Format("the tests run one at a time, since {}; set `shards` to a number to allow more",
                 listing.serial));
    }
    return 1;
  }
  if (!attempts_.sole()) {
    run_.shards = std::max(run_.shards, ChooseShardCount(estimate_.workload(), most_shards_));
    attempts_.SetShardCount(run_.shards);
    return run_.shards;
  }
  // What the suite reserves for each shard must fit, whatever the command asks for.
  const int most = run_.suite.resources == Resources() ? kMaxShards : most_shards_;
  // A costly worker, such as a JVM, is not started on a guess unless there are very many units.
  constexpr int kGuessToTypicalClass = 5;
  Workload likely = own;
  if (listing.worker_start >= 1s && std::ranges::all_of(plan.units, &PlannedUnit::guessed)) {
    likely.total /= kGuessToTypicalClass;
    likely.longest /= kGuessToTypicalClass;
  }
  const int workers = listing.workers > 0 ? std::min(listing.workers, most)
                                          : ChooseShardCount(likely, most_shards_);
  run_.shards = std::max(run_.shards, std::min(workers, CountGroups(plan)));
  return workers;
}

void Planner::FollowChoice(const PlanChoice& choice, Plan& plan) {
  if (!run_.change) return;
  if (choice.outcome) {
    std::optional<SelectionOutcome>& all = run_.change->outcome;
    if (!all) all.emplace().full_because = choice.outcome->full_because;
    all->units_left_out += choice.outcome->units_left_out;
    all->time_left_out += choice.outcome->time_left_out;
    if (all->units_left_out > 0) all->full_because.clear();
  }
  for (const std::string& note : choice.notes) book_.AddNote(note);
  const std::vector<bool> left_out = UnitsIn(plan, choice.left_out);
  if (run_.change->observe) {
    if (!misses_) misses_.emplace();
    misses_->Add(left_out);
    return;
  }
  run_.partial |= !choice.left_out.empty();
  for (std::size_t unit = 0; unit < left_out.size(); ++unit)
    plan.units[unit].selected = !left_out[unit];
}

// The answer goes into the journal, since the history will have changed by the time it is replayed.
void Planner::MarkIfNew(Observation& observation) const {
  observation.is_new = !observation.test.empty() && run_.starts > 0 && repeats_.ChecksNewTests() &&
                       observation.outcome == Outcome::kPassed && !observation.reused &&
                       !history_.contains(observation.test);
}

void Planner::See(const TestResult& result) {
  if (misses_) misses_->See(result);
}

void Planner::Conclude() {
  if (run_.repeats == 0 && repeats_.units() > 0) {
    book_.AddNote(Format("{} must pass {} times each", Plural(repeats_.units(), "new test"),
                         run_.suite.repeat_new));
  }
  if (!sections_.empty() && run_.dispatch != Dispatch::kStatic) {
    Workload workload = sections_.Measure(std::move(history_), book_.changes().timings);
    workload.start_up = estimate_.workload().start_up;
    if (!run_.partial && run_.counts.missing == 0) run_.measured = workload;
  }
  if (misses_ && run_.change && run_.change->outcome)
    run_.notes.push_back(misses_->Conclude(*run_.change->outcome));
}

}  // namespace assay
