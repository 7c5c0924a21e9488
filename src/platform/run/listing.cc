// The part of RunState that takes listings, and freezes the first as the plan.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "control/planning.h"
#include "control/selection/opening.h"
#include "platform/run/run_state.h"

namespace assay {

Result<ListingReply> RunState::List(int number, const Listing& listing, TimePoint now) {
  ASSAY_TRY(CheckLive(number));
  if (listing.framework.empty() || listing.units.size() > kMaxTests ||
      (listing.dispatch == Dispatch::kStatic && std::ssize(listing.units) != run_.shards)) {
    return Invalid(
        "a listing names its framework and has {} units at most; a static one has one "
        "for each shard",
        Grouped(kMaxTests));
  }
  JournalEntry entry{.event = JournalEvent::kListed,
                     .time = now,
                     .attempt = number,
                     .listing = Listing{.framework = listing.framework,
                                        .dispatch = listing.dispatch,
                                        .stop_after_failures = listing.stop_after_failures}};
  Plan plan;
  if (!work_) {
    plan = MakePlan(listing, run_.suite.split_by, history_);
    if (selection_) {
      const std::vector<std::string> absent =
          Narrow(plan, {selection_->begin(), selection_->end()});
      if (!absent.empty()) entry.absent = Clip(NameSome(absent), kMaxMessageBytes);
    } else {
      entry.choice = ChooseUnits(run_, plan, history_, std::exchange(failures_, {}));
    }
  }
  auto matched = MatchListing(work_ ? work_->plan : plan, listing);
  if (!matched) entry.text = Clip(matched.error().message, kMaxMessageBytes);
  TakeListing(entry, std::move(plan));
  return matched ? ListingReply{.accepted = true, .plan_index = std::move(*matched)}
                 : ListingReply();
}

// `plan` is needed only the first time.
void RunState::TakeListing(const JournalEntry& entry, Plan plan) {
  Record(entry);
  Attempt& attempt = attempts_[entry.attempt - 1];
  if (!attempt.record.listed) attempt.record.listed = entry.time;
  changes_.attempts.push_back(attempt.record);
  if (!work_) Freeze(entry, std::move(plan));
  if (entry.text.empty()) return;
  if (!std::ranges::any_of(attempts_, &Attempt::listed_other_tests)) {
    AddError({.cause = Cause::kTest, .message = entry.text});
  }
  attempt.listed_other_tests = true;
}

void RunState::Freeze(const JournalEntry& entry, Plan plan) {
  const Listing listing = entry.listing.value_or(Listing());
  frozen_at_ = entry.time;
  start_up_ = entry.time - attempt(entry.attempt).started;
  if (!run_.suite.image.empty() && attempt(entry.attempt).pod.empty())
    AddNote("`image` is for Kubernetes; these tests ran on this machine, outside it");
  if (!entry.absent.empty()) {
    AddError(
        {.cause = Cause::kEnvironment,
         .message = (run_.rerun_of.empty()
                         ? "the suite does not list these tests (a plain command needs `list`): "
                         : "tests to run again are no longer listed: ") +
                    entry.absent});
  }
  const PlanChoice choice = entry.choice.value_or(PlanChoice());
  FollowChoice(choice, plan);
  const Workload workload = EstimatedWorkload(plan, start_up_);
  estimate_total_ = workload.total;
  if (!run_.suite.shards && plan.dispatch != Dispatch::kStatic) {
    run_.shards = std::max(run_.shards, ChooseShardCount(workload, most_shards_));
    shards_.resize(run_.shards);
  }
  run_.framework = listing.framework;
  run_.dispatch = listing.dispatch;
  run_.planned_units = std::ranges::count_if(plan.units, &PlannedUnit::selected);
  run_.guessed_units = std::ranges::count_if(
      plan.units, [](const PlannedUnit& unit) { return unit.selected && unit.guessed; });
  if (stop_after_failures_ == 0) stop_after_failures_ = listing.stop_after_failures;

  DispatchOptions options{.shards = run_.shards,
                          .fail_fast = stop_after_failures_ > 0,
                          .opening = OpeningOrder(plan, choice.likely, run_.shards)};
  work_ = std::make_unique<Work>(std::move(plan), std::move(options), run_.suite.retries);
  for (int shard = 0; shard < run_.shards; ++shard) {
    if (shards_[shard].retired) {
      work_->dispatcher.Retire(shard);
    } else if (shards_[shard].tries > 0) {
      work_->dispatcher.Reserve(shard);
    }
  }
  PlanRepeats(*work_);
  run_.counts = work_->ledger.counts();
  changes_.plan = &work_->plan;
}

void RunState::FollowChoice(const PlanChoice& choice, Plan& plan) {
  if (!run_.change) return;
  run_.change->outcome = choice.outcome;
  for (const std::string& note : choice.notes) AddNote(note);
  std::vector<bool> left_out = UnitsIn(plan, choice.left_out);
  if (run_.change->observe) {
    misses_.emplace(std::move(left_out));
    return;
  }
  run_.partial = !choice.left_out.empty();
  for (std::size_t unit = 0; unit < left_out.size(); ++unit)
    plan.units[unit].selected = !left_out[unit];
}

// A test is new while it has never passed. In a suite's first run all are, and none is repeated.
void RunState::PlanRepeats(Work& work) {
  const bool checks_new = run_.suite.repeat_new > 1 && run_.urgency == Urgency::kPremerge &&
                          !selection_ && (run_.partial || run_.guessed_units < run_.planned_units);
  if (work.plan.dispatch == Dispatch::kStatic || (run_.repeats == 0 && !checks_new)) return;
  std::int64_t repeated = 0;
  for (UnitIndex index = 0; index < work.plan.units.size() && repeated < kMaxRepeatedTests;
       ++index) {
    const PlannedUnit& unit = work.plan.units[index];
    if (!unit.selected || (checks_new && (!unit.guessed || unit.occurrence > 1))) continue;
    work.ledger.Repeat(index, checks_new ? run_.suite.repeat_new : run_.repeats, !checks_new);
    ++repeated;
  }
  if (checks_new && repeated > 0)
    AddNote(
        Format("{} must pass {} times each", Plural(repeated, "new test"), run_.suite.repeat_new));
}

}  // namespace assay
