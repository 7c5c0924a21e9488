#include "platform/run_state.h"

#include <algorithm>

#include "base/text.h"
#include "control/admission.h"
#include "control/planning.h"

namespace assay {
namespace {

// Bounds a run whose runners keep dying, however many units they have to blame.
constexpr int kMaxFruitlessTries = 10;

std::optional<Cause> CauseOf(Ending ending) {
  if (ending == Ending::kDone) return std::nullopt;
  return ending == Ending::kLost ? Cause::kPlatform : Cause::kEnvironment;
}

}  // namespace

RunState::Work::Work(Plan frozen, DispatchOptions options, int retries)
    : plan(std::move(frozen)), dispatcher(plan, options), ledger(plan, retries) {}

RunState::RunState(RunInputs inputs)
    : run_(std::move(inputs.run)),
      history_(std::move(inputs.history)),
      selection_(std::move(inputs.selection)),
      most_shards_(inputs.most_shards),
      shards_(run_.shards),
      stop_after_failures_(run_.suite.fail_fast ? 1 : 0) {}

std::optional<TimePoint> RunState::deadline() const {
  if (attempts_.empty()) return std::nullopt;
  return attempts_.front().record.started + run_.suite.timeout;
}

Progress RunState::GetProgress(TimePoint now) const {
  Progress progress{.live_shards = static_cast<int>(std::ranges::count_if(
                        shards_, [](const Shard& shard) { return shard.live_attempt != 0; }))};
  if (!work_) return progress;
  progress.units_done = run_.planned_units - work_->ledger.unaccounted_units();
  const Duration left = estimate_total_ - estimate_done_;
  if (estimate_done_ * 10 > estimate_total_) {
    progress.expected_end =
        now + FromSeconds(Seconds(now - frozen_at_) * Seconds(left) / Seconds(estimate_done_));
  } else if (run_.guessed_units < run_.planned_units) {
    progress.expected_end = now + left / std::max(progress.live_shards, 1);
  }
  return progress;
}

std::optional<int> RunState::ShardToStart() const {
  if (stopping()) return std::nullopt;
  std::optional<int> idle;
  std::size_t on_their_way = 0;
  for (int index = 0; index < run_.shards; ++index) {
    const Shard& shard = shards_[index];
    const bool expected = !work_ || work_->dispatcher.HasReservation(index);
    if (shard.live_attempt != 0) {
      if (!expected && !attempts_[shard.live_attempt - 1].asked) ++on_their_way;
    } else if (!shard.retired) {
      if (expected) return index;
      if (!idle) idle = index;
    }
  }
  return work_ && work_->dispatcher.FreeGroups() > on_their_way ? idle : std::nullopt;
}

std::optional<ShardAttempt> RunState::NextAttempt(TimePoint now) const {
  const std::optional<int> shard = ShardToStart();
  if (!shard) return std::nullopt;
  return ShardAttempt{.number = static_cast<int>(attempts_.size()) + 1,
                      .shard = *shard,
                      .shard_try = shards_[*shard].tries + 1,
                      .reserved = ShardRequest(run_.suite.resources),
                      .started = now};
}

void RunState::Start(const ShardAttempt& attempt) {
  attempts_.push_back({.record = attempt});
  shards_[attempt.shard].tries = attempt.shard_try;
  shards_[attempt.shard].live_attempt = attempt.number;
}

void RunState::SetWaitingFor(std::string reason) {
  changed_ |= reason != run_.waiting_for;
  run_.waiting_for = std::move(reason);
}

Result<> RunState::CheckLive(int attempt) const {
  if (!attempts_[attempt - 1].record.ended) return {};
  return Fail(ErrorCode::kLeaseLost, "this shard attempt has ended");
}

Result<Claim> RunState::ClaimFor(int attempt, TimePoint now) const {
  ASSAY_TRY(CheckLive(attempt));
  return Claim{.run_id = run_.id,
               .suite = run_.suite,
               .shard = attempts_[attempt - 1].record.shard,
               .shards = run_.shards,
               .time_left = deadline().value_or(now) - now};
}

Result<ListingReply> RunState::List(int number, const Listing& listing, TimePoint now) {
  ASSAY_TRY(CheckLive(number));
  if (listing.framework.empty() || listing.units.size() > kMaxTests ||
      (listing.dispatch == Dispatch::kStatic && std::ssize(listing.units) != run_.shards)) {
    return Invalid(
        "a listing names its framework and has {} units at most; a static one has one "
        "for each shard",
        Grouped(kMaxTests));
  }
  Attempt& attempt = attempts_[number - 1];
  if (!attempt.record.listed) attempt.record.listed = now;
  changes_.attempts.push_back(attempt.record);
  changed_ = true;
  if (!work_) {
    frozen_at_ = now;
    Freeze(listing, now - attempt.record.started);
  }
  auto matched = MatchListing(work_->plan, listing);
  if (matched) return ListingReply{.accepted = true, .plan_index = std::move(*matched)};
  if (!std::ranges::any_of(attempts_, &Attempt::hopeless)) {
    AddError({.cause = Cause::kTest, .message = Clip(matched.error().message, kMaxMessageBytes)});
  }
  attempt.hopeless = true;
  return ListingReply();
}

void RunState::Freeze(const Listing& listing, Duration start_up) {
  Plan plan = MakePlan(listing, run_.suite.split_by, history_);
  if (selection_) {
    const std::vector<std::string> absent = Narrow(plan, {selection_->begin(), selection_->end()});
    if (!absent.empty()) {
      AddError({.cause = Cause::kEnvironment,
                .message = Clip("tests to run again are no longer listed: " + NameSome(absent),
                                kMaxMessageBytes)});
    }
  }
  const Workload workload = EstimatedWorkload(plan, start_up);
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

  work_ = std::make_unique<Work>(
      std::move(plan),
      DispatchOptions{.shards = run_.shards, .fail_fast = stop_after_failures_ > 0},
      run_.suite.retries);
  for (int shard = 0; shard < run_.shards; ++shard) {
    if (shards_[shard].retired) {
      work_->dispatcher.Retire(shard);
    } else if (shards_[shard].tries > 0) {
      work_->dispatcher.Reserve(shard);
    }
  }
  run_.counts = work_->ledger.counts();
  changes_.plan = &work_->plan;
}

bool RunState::IsRepeat(int attempt, const Report& report) const {
  return report.sequence <= attempts_[attempt - 1].last_sequence;
}

Result<Batch> RunState::Apply(int number, Report report, TimePoint now) {
  Attempt& attempt = attempts_[number - 1];
  if (IsRepeat(number, report)) {
    return report.sequence == attempt.last_sequence ? attempt.last_reply : Batch();
  }
  ASSAY_TRY(CheckLive(number));
  if (report.sequence != attempt.last_sequence + 1) {
    return Invalid("report {} came before report {}", report.sequence, attempt.last_sequence + 1);
  }
  ++attempt.last_sequence;

  if (report.setup) attempt.record.setup = *report.setup;
  for (std::string& note : report.notes) AddNote(std::move(note));
  for (SuiteError& error : report.errors) AddError(std::move(error));
  if (work_) Ingest(attempt, report, *work_);
  StopIfFailingFast();
  const bool may_work = work_ && attempt.record.listed && !attempt.hopeless && !stopping();
  attempt.last_reply = report.wants_work && may_work ? HandOut(attempt, *work_, now) : Batch();
  if (report.finish) End(number, *report.finish, now);
  return attempt.last_reply;
}

void RunState::Ingest(Attempt& attempt, Report& report, Work& work) {
  const int shard = attempt.record.shard;
  for (Observation& observation : report.observations) {
    if (!work.dispatcher.Holds(shard, observation.unit)) continue;
    attempt.time_in_batch_tests += observation.duration;
    const bool failed = observation.outcome == Outcome::kFailed;
    const std::string name = failed ? Clip(observation.test, kMaxMessageBytes) : "";
    if (!work.ledger.Record(std::move(observation), attempt.record) && failed) {
      AddNote(Format("{} was settled, then failed while it only ran along with a retry", name));
    }
  }
  for (const UnitIndex unit : report.accounted) {
    // Only a fixed shard can be accounted for with no result.
    const bool is_shard = work.plan.dispatch == Dispatch::kStatic;
    if (!work.dispatcher.Holds(shard, unit) || !(is_shard || work.ledger.HasResults(unit)))
      continue;
    Follow(work.ledger.Close(unit), shard, unit);
    attempt.progressed = true;
  }
  for (const UnitIndex unit : report.crashed) {
    if (unit < work.plan.units.size()) attempt.progressed |= work.dispatcher.NeverReplay(unit);
  }
  CollectResults(work);
}

void RunState::CollectResults(Work& work) {
  for (TestResult& result : work.ledger.TakeResults()) {
    changes_.results.push_back(std::move(result));
    changed_ = true;
  }
  run_.counts = work.ledger.counts();
}

Batch RunState::HandOut(Attempt& attempt, Work& work, TimePoint now) {
  // Until a batch has been timed, the listing is the best guide to what a process costs to start.
  const ShardAttempt& record = attempt.record;
  const Duration overhead = attempt.took_work
                                ? now - attempt.batch_started - attempt.time_in_batch_tests
                                : record.listed.value_or(now) - record.started - record.setup;
  Batch batch = work.dispatcher.Take(record.shard, overhead);
  for (const Step& step : batch.steps) {
    if (!step.replay) work.ledger.Inherit(step.unit, shards_[record.shard].false_starts);
  }
  attempt.asked = true;
  attempt.took_work |= !batch.steps.empty();
  attempt.batch_started = now;
  attempt.time_in_batch_tests = {};
  return batch;
}

void RunState::Follow(NextStep step, int shard, UnitIndex unit,
                      std::optional<std::uint32_t> limit) {
  if (step == NextStep::kRunAgain) {
    work_->dispatcher.Return(shard, unit, limit);
  } else {
    work_->dispatcher.Settle(shard, unit);
    estimate_done_ += work_->plan.units[unit].estimate;
  }
}

void RunState::End(int number, const Finish& finish, TimePoint now) {
  Attempt& attempt = attempts_[number - 1];
  if (attempt.record.ended) return;
  Finish actual = finish;
  const bool holds_work = work_ && !work_->dispatcher.Hand(attempt.record.shard).empty();
  if (attempt.hopeless) {
    actual = {.ending = Ending::kHopeless, .message = "it listed other tests than the plan has"};
  } else if (stopping()) {
    actual = {.ending = Ending::kDone};
  } else if (finish.ending == Ending::kDone && !attempt.progressed &&
             (holds_work || !attempt.asked)) {
    // Resuming is free only while it gets somewhere.
    actual = {.ending = Ending::kEnvironment,
              .message = attempt.record.listed ? "the command ended without running its tests"
                                               : "the command ended without listing its tests"};
  }
  attempt.record.ended = now;
  attempt.record.cause = CauseOf(actual.ending);
  attempt.record.message = Clip(actual.message, kMaxMessageBytes);
  changes_.attempts.push_back(attempt.record);
  changed_ = true;

  if (actual.ending == Ending::kTimedOut) Stop(actual.message);
  if (work_) TakeBack(attempt, actual.ending, *work_);
  ReviewShard(attempt, actual.ending);
  StopIfFailingFast();
}

void RunState::TakeBack(const Attempt& attempt, Ending ending, Work& work) {
  const int shard = attempt.record.shard;
  const std::vector<UnitIndex> hand = work.dispatcher.Hand(shard);
  const auto size = static_cast<std::uint32_t>(hand.size());
  for (const UnitIndex unit : hand) {
    const std::optional<Cause> cause = CauseOf(ending);
    if (!cause) {
      work.dispatcher.Return(shard, unit);
      continue;
    }
    // The first unreported unit is the likeliest to have been running. Since one of these may be
    // what kills its runner, they come back in smaller batches until it stands alone.
    const bool first = unit == hand.front();
    std::optional<std::uint32_t> limit;
    if (ending == Ending::kLost) limit = first ? 1 : size / 2;
    if (ending == Ending::kCrashed) limit = (size + 63) / 64;
    const NextStep step = work.ledger.Interrupt(
        unit,
        {.cause = *cause, .may_have_run = first || ending != Ending::kLost, .alone = size == 1});
    const bool settled = step == NextStep::kSettled || ending == Ending::kHopeless;
    if (settled && ending == Ending::kLost) work.dispatcher.NeverReplay(unit);
    Follow(settled ? NextStep::kSettled : NextStep::kRunAgain, shard, unit, limit);
    changes_.setbacks.push_back(
        {.unit = unit, .shard_attempt = attempt.record.number, .cause = *cause});
  }
  work.dispatcher.Release(shard);
  CollectResults(work);
}

void RunState::ReviewShard(const Attempt& attempt, Ending ending) {
  Shard& shard = shards_[attempt.record.shard];
  shard.live_attempt = 0;
  if (attempt.progressed) {
    shard.fruitless_tries = 0;
  } else if (attempt.record.cause) {
    ++shard.fruitless_tries;
  }
  if (attempt.asked) {
    shard.false_starts.clear();
  } else if (attempt.record.cause) {
    shard.false_starts.push_back(*attempt.record.cause);
  }
  shard.retired =
      ending == Ending::kHopeless || shard.fruitless_tries >= kMaxFruitlessTries ||
      std::ranges::count(shard.false_starts, Cause::kEnvironment) > run_.suite.retries ||
      std::ranges::count(shard.false_starts, Cause::kPlatform) > kLossAllowance;
  if (shard.retired && work_) work_->dispatcher.Retire(attempt.record.shard);
}

// Every shard meets the same import error, so equal ones are kept once.
void RunState::AddError(SuiteError error) {
  const bool known = std::ranges::any_of(run_.errors, [&](const SuiteError& other) {
    return other.message == error.message && other.cause == error.cause;
  });
  const bool first_of_its_cause =
      std::ranges::count(run_.errors, error.cause, &SuiteError::cause) == 0;
  if (known || (run_.errors.size() >= kMaxSuiteErrors && !first_of_its_cause)) return;
  run_.errors.push_back(std::move(error));
  changed_ = true;
}

void RunState::AddNote(std::string note) {
  if (std::ranges::count(run_.notes, note) > 0 || run_.notes.size() >= kMaxSuiteErrors) return;
  run_.notes.push_back(std::move(note));
  changed_ = true;
}

void RunState::StopIfFailingFast() {
  if (stop_after_failures_ == 0) return;
  std::int64_t failures = std::ranges::count(run_.errors, Cause::kTest, &SuiteError::cause);
  if (work_) failures += work_->ledger.final_failures();
  if (run_.suite.fail_on_flaky) failures += run_.counts.flaky;
  if (failures >= stop_after_failures_) {
    Stop(Format("fail-fast stopped the run after {}", Plural(failures, "failure")));
  }
}

void RunState::Stop(std::string reason) {
  if (stopping()) return;
  run_.stopped_because = std::move(reason);
  changed_ = true;
}

void RunState::Cancel() {
  cancelled_ = true;
  Stop("the run was cancelled");
}

void RunState::ConcludeIfOver(TimePoint now) {
  const auto is_live = [](const Shard& shard) { return shard.live_attempt != 0; };
  if (run_.verdict || std::ranges::any_of(shards_, is_live) || ShardToStart()) return;

  Evidence evidence{.counts = run_.counts,
                    .listed = work_ != nullptr,
                    .unaccounted_units = work_ ? work_->ledger.unaccounted_units() : 0};
  // Where no missing test shows why the run is incomplete, a suite error does.
  const bool unexplained = (!evidence.listed || evidence.unaccounted_units > 0) &&
                           run_.counts.missing == 0 && run_.errors.empty() && !cancelled_;
  const auto failed =
      std::ranges::find_if(attempts_.rbegin(), attempts_.rend(),
                           [](const Attempt& one) { return one.record.cause.has_value(); });
  if (unexplained && failed != attempts_.rend()) {
    AddError({.cause = failed->record.cause.value_or(Cause::kPlatform),
              .message = failed->record.message});
  }
  for (const SuiteError& error : run_.errors) evidence.suite_errors.push_back(error.cause);
  run_.verdict = cancelled_ ? Verdict::kCancelled : Judge(evidence, run_.suite.fail_on_flaky);
  run_.ended = now;
  run_.waiting_for.clear();
  if (work_) Measure(*work_);
  changed_ = true;
}

void RunState::Measure(const Work& work) {
  if (work.plan.dispatch == Dispatch::kStatic) return;
  Workload workload{.start_up = frozen_at_ - attempts_.front().record.started};
  std::vector<Duration> by_group(work.plan.units.size());
  for (UnitIndex index = 0; index < work.plan.units.size(); ++index) {
    const PlannedUnit& unit = work.plan.units[index];
    const std::optional<Duration> measured = work.ledger.Measured(index);
    if (!measured) continue;
    workload.total += *measured;
    workload.longest = std::max(workload.longest, by_group[unit.group] += *measured);
    if (unit.occurrence > 1) continue;
    auto earlier = history_.extract(unit.id);
    changes_.timings.push_back(
        {.unit = unit.id,
         .samples = WithSample(earlier ? std::move(earlier.mapped()) : std::vector<Duration>(),
                               *measured)});
  }
  if (!run_.partial && run_.counts.missing == 0) run_.measured = workload;
}

std::optional<RunChanges> RunState::TakeChanges() {
  if (!std::exchange(changed_, false)) return std::nullopt;
  return std::exchange(changes_, {});
}

}  // namespace assay
