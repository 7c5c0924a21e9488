#include "platform/run/run_state.h"

#include <algorithm>

#include "base/text.h"
#include "control/admission.h"

namespace assay {

RunState::Work::Work(Plan frozen, DispatchOptions options, int retries)
    : plan(std::move(frozen)), dispatcher(plan, std::move(options)), ledger(plan, retries) {}

RunState::RunState(RunInputs inputs)
    : run_(std::move(inputs.run)),
      selection_(std::move(inputs.selection)),
      most_shards_(inputs.most_shards),
      shards_(run_.shards),
      stop_after_failures_(run_.suite.fail_fast ? 1 : 0),
      last_busy_(run_.submitted) {}

std::vector<RunState::LiveAttempt> RunState::LiveAttempts() const {
  std::vector<LiveAttempt> live;
  for (const Shard& shard : shards_) {
    if (shard.live_attempt == 0) continue;
    const Attempt& attempt = attempts_[shard.live_attempt - 1];
    live.push_back({.record = &attempt.record, .lease = attempt.lease, .key = attempt.key});
  }
  return live;
}

std::optional<TimePoint> RunState::deadline() const {
  if (working_attempts_ == 0 || !first_start_) return std::nullopt;
  return *first_start_ + paused_ + run_.suite.timeout;
}

std::optional<TimePoint> RunState::waiting_since() const {
  return working_attempts_ == 0 ? std::optional(last_busy_) : std::nullopt;
}

Progress RunState::ProgressAt(TimePoint now) const {
  Progress progress{.live_shards = working_attempts_,
                    .pending_shards = live_attempts_ - working_attempts_};
  if (!work_) return progress;
  progress.units_done = run_.planned_units - work_->ledger.unaccounted_units();
  if (run_.verdict) return progress;
  const Duration left = estimate_total_ - estimate_done_;
  if (estimate_done_ * 10 > estimate_total_) {
    progress.expected_end =
        now + FromSeconds(Seconds(now - frozen_at_) * Seconds(left) / Seconds(estimate_done_));
  } else if (run_.guessed_units < run_.planned_units) {
    progress.expected_end = now + left / std::max(progress.live_shards, 1);
  }
  return progress;
}

std::vector<int> RunState::ShardsToStart() const {
  if (stopping() || run_.verdict) return {};
  std::vector<int> wanted;
  std::vector<int> idle;
  std::size_t on_their_way = 0;
  for (int index = 0; index < run_.shards; ++index) {
    const Shard& shard = shards_[index];
    const bool expected = !work_ || work_->dispatcher.HasReservation(index);
    if (shard.live_attempt != 0) {
      const Attempt& attempt = attempts_[shard.live_attempt - 1];
      if (!expected && !attempt.asked && !attempt.record.preempted) ++on_their_way;
    } else if (!shard.retired) {
      (expected ? wanted : idle).push_back(index);
    }
  }
  const std::size_t free = work_ ? work_->dispatcher.FreeGroups() : 0;
  idle.resize(std::min(idle.size(), free - std::min(free, on_their_way)));
  wanted.insert(wanted.end(), idle.begin(), idle.end());
  return wanted;
}

std::optional<ShardAttempt> RunState::NextAttempt(TimePoint now) const {
  const std::vector<int> shards = ShardsToStart();
  if (shards.empty()) return std::nullopt;
  return ShardAttempt{.number = static_cast<int>(attempts_.size()) + 1,
                      .shard = shards.front(),
                      .shard_try = shards_[shards.front()].tries + 1,
                      .cluster = run_.cluster,
                      .reserved = ShardRequest(run_.suite),
                      .started = now};
}

void RunState::Admit(TimePoint now) {
  if (run_.admitted) return;
  Record({.event = JournalEvent::kAdmitted, .time = now});
  run_.admitted = now;
  changes_.admitted = true;
}

void RunState::Start(const ShardAttempt& attempt, std::string lease) {
  Record({.event = JournalEvent::kStarted,
          .time = attempt.started,
          .attempt = attempt.number,
          .text = lease,
          .node = attempt.node,
          .pending = attempt.pending});
  ++live_attempts_;
  if (!attempt.pending) BeginWork(attempt.started);
  attempts_.push_back({.record = attempt, .lease = std::move(lease)});
  shards_[attempt.shard].tries = attempt.shard_try;
  shards_[attempt.shard].live_attempt = attempt.number;
  changes_.attempts.push_back(attempt);
}

void RunState::BeginWork(TimePoint now) {
  if (working_attempts_++ == 0 && first_start_) paused_ += now - last_busy_;
  if (!first_start_) first_start_ = now;
}

void RunState::SetWaiting(std::string reason, int position) {
  changed_ |= reason != run_.waiting_for || position != run_.position;
  run_.waiting_for = std::move(reason);
  run_.position = position;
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
               .time_left = deadline().value_or(now) - now,
               .in_pod = !attempts_[attempt - 1].key.empty(),
               .wants_source_digest = run_.on_server && run_.source_digest.empty(),
               .source = run_.on_server ? std::optional(run_.source) : std::nullopt};
}

Result<Pin> RunState::PinCommit(int attempt, const Pin& seen, TimePoint now) {
  ASSAY_TRY(CheckLive(attempt));
  if (run_.source.git_url.empty() || !IsCommitId(seen.commit)) {
    return Invalid("only a run from git has a commit, and it is 40 or 64 hex digits");
  }
  if (!IsCommitId(run_.source.git_ref)) {
    Record({.event = JournalEvent::kPinned, .time = now, .attempt = attempt, .text = seen.commit});
    run_.source.git_ref = run_.origin.commit = seen.commit;
  }
  return Pin{run_.source.git_ref};
}

Result<Batch> RunState::Apply(int number, Report report, TimePoint now) {
  Attempt& attempt = attempts_[number - 1];
  if (report.sequence <= attempt.last_sequence) {
    return report.sequence == attempt.last_sequence ? attempt.last_reply : Batch();
  }
  ASSAY_TRY(CheckLive(number));
  if (report.sequence != attempt.last_sequence + 1 && !attempt.may_skip_ahead) {
    return Invalid("report {} came before report {}", report.sequence, attempt.last_sequence + 1);
  }
  attempt.last_sequence = report.sequence;
  attempt.last_reply = {};
  if (IsRenewal(report)) return Batch();
  attempt.may_skip_ahead = false;

  KeepLog(attempt, std::move(report.log));
  if (!resuming_) {
    for (Observation& observation : report.observations) Waive(observation, now);
  }
  if (run_.on_server && run_.source_digest.empty() && !work_)
    run_.source_digest = Clip(report.source_digest, 100);
  for (const auto& filter : report.filters) {
    if (run_.filters.size() < kMaxSuiteErrors)
      run_.filters.emplace(Clip(filter.first, 100), Clip(filter.second, kMaxMessageBytes));
  }
  JournalEntry entry{.event = JournalEvent::kReported,
                     .time = now,
                     .attempt = number,
                     .report = ForTheJournal(report),
                     .log_bytes = attempt.log_bytes};
  if (report.setup) attempt.record.setup = *report.setup;
  for (std::string& note : report.notes) AddNote(std::move(note));
  for (SuiteError& error : report.errors) AddError(std::move(error));
  if (work_) Ingest(attempt, report, *work_);
  if (!run_.first_result && !changes_.results.empty()) {
    run_.first_result = now;
    changes_.first_result = true;
  }
  StopIfFailingFast();

  const bool may_work = work_ && attempt.record.listed && !attempt.hopeless &&
                        !attempt.record.preempted && !stopping();
  if (report.wants_work && may_work) attempt.last_reply = HandOut(attempt, *work_, now);
  if (report.finish) {
    const Resources& used = report.finish->used;
    run_.used = {.milli_cpu = std::max(run_.used.milli_cpu, used.milli_cpu),
                 .memory_bytes = std::max(run_.used.memory_bytes, used.memory_bytes)};
    Close(attempt, *report.finish, now);
  }
  entry.handed = Fingerprint(attempt.last_reply);
  Record(entry);
  return attempt.last_reply;
}

void RunState::KeepLog(Attempt& attempt, std::string text) {
  // A runner keeps to the cap by itself. This is for test code that borrows its token.
  if (text.empty() || std::cmp_greater(attempt.log_bytes, 2 * kMaxShardLogBytes)) return;
  const std::int64_t offset =
      std::exchange(attempt.log_bytes, attempt.log_bytes + std::ssize(text));
  changes_.logs.push_back(
      {.shard_attempt = attempt.record.number, .offset = offset, .text = std::move(text)});
}

void RunState::Ingest(Attempt& attempt, Report& report, Work& work) {
  const int shard = attempt.record.shard;
  for (Observation& observation : report.observations) {
    if (!work.dispatcher.Holds(shard, observation.unit)) continue;
    attempt.time_in_batch_tests += observation.duration;
    attempt.sent_unconfirmed |= observation.unconfirmed;
    const bool failed = observation.outcome == Outcome::kFailed;
    attempt.troubled |= failed;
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
    if (misses_) misses_->See(result);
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
  if (run_.suite.fail_on_flaky) failures += run_.counts.flaky - run_.counts.waived_flaky;
  if (failures >= stop_after_failures_) {
    Halt(Format("fail-fast stopped the run after {}", Plural(failures, "failure")));
  }
}

void RunState::Halt(std::string reason) {
  if (stopping()) return;
  run_.stopped_because = std::move(reason);
  changed_ = true;
}

void RunState::Stop(std::string reason, TimePoint now) {
  if (stopping()) return;
  Record({.event = JournalEvent::kStopped, .time = now, .text = reason});
  Halt(std::move(reason));
}

void RunState::Cancel(std::string reason, TimePoint now) {
  if (run_.verdict || std::exchange(cancelled_, true)) return;
  Record({.event = JournalEvent::kCancelled, .time = now, .text = reason});
  Halt(std::move(reason));
}

void RunState::ConcludeIfOver(TimePoint now) {
  if (run_.verdict || live_attempts_ > 0 || ShardsWanted() > 0) return;

  Evidence evidence{.counts = run_.counts,
                    .listed = work_ != nullptr,
                    .unaccounted_units = work_ ? work_->ledger.unaccounted_units() : 0};
  if (work_ && work_->ledger.OwesRepeats()) ++evidence.unaccounted_units;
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
  run_.complete = !cancelled_ && evidence.listed && evidence.unaccounted_units == 0 &&
                  run_.counts.missing == 0 && run_.errors.empty();
  run_.ended = now;
  SetWaiting("", 0);
  if (work_) Measure(*work_);
  ReportMisses();
  changed_ = true;
}

void RunState::Measure(const Work& work) {
  if (work.plan.dispatch == Dispatch::kStatic) return;
  Workload workload{.start_up = start_up_};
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

void RunState::ReportMisses() {
  if (misses_ && run_.change && run_.change->outcome)
    run_.notes.push_back(misses_->Conclude(*run_.change->outcome));
}

std::optional<RunChanges> RunState::TakeChanges(TimePoint now) {
  if (!std::exchange(changed_, false)) return std::nullopt;
  run_.progress = ProgressAt(now);
  return std::exchange(changes_, {});
}

}  // namespace assay
