#include "engine/run_state.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "engine/shard_demand.h"
#include "features/auth/rules/trust.h"
#include "scheduler/shard_sizing.h"

namespace assay {

RunState::RunState(RunInputs inputs)
    : book_(std::move(inputs.run)),
      attempts_(run_.shards, inputs.most_workers.has_value(), run_.submitted),
      starts_(inputs.expected_starts, book_, attempts_, sections_),
      planner_(inputs, book_, attempts_, sections_, starts_.closing()) {}

void RunState::SetQuarantines(std::vector<Quarantine> entries, const QuarantineRules& rules,
                              TimePoint now) {
  for (std::string& note : waivers_.Set(run_.suite_id(), std::move(entries), rules, now))
    book_.AddNote(std::move(note));
}

void RunState::Admit(TimePoint now) {
  if (run_.admitted) return;
  book_.Record(journal::Admitted{}, now);
  run_.admitted = now;
  book_.changes().admitted = true;
}

void RunState::MoveTimes(Duration by) {
  if (run_.verdict) return;
  book_.MoveTimes(by);
  planner_.estimate().MoveTimes(by);
  attempts_.MoveTimes(by);
  for (const AttemptState& attempt : attempts_) book_.Amend(attempt);
}

std::vector<int> RunState::ShardsToStart() const {
  if (stopping() || run_.verdict) return {};
  return ShardsWithWork(run_, attempts_, sections_, starts_, built_by_ != 0);
}

std::optional<ShardAttempt> RunState::NextAttempt(TimePoint now) const {
  const std::vector<int> shards = ShardsToStart();
  if (shards.empty()) return std::nullopt;
  return ShardAttempt{.number = attempts_.count() + 1,
                      .shard = shards.front(),
                      .shard_try = attempts_.shards()[shards.front()].tries + 1,
                      .sole = attempts_.sole(),
                      .cluster = run_.cluster,
                      .reserved = ShardRequest(run_.suite) * planner_.WorkersToReserve(),
                      .started = now};
}

void RunState::Start(const ShardAttempt& attempt, std::string lease) {
  book_.Record(journal::Started{attempt.number, lease, attempt.node, attempt.pending},
               attempt.started);
  attempts_.Add(attempt, std::move(lease));
  book_.changes().attempts.push_back(attempt);
}

void RunState::Unplace(const std::string& reason, TimePoint now) {
  if (std::exchange(run_.unplaced, true)) return;
  book_.Record(journal::Unplaced{reason}, now);
  left_because_ = reason;
  const std::string message = Format("the run left {}: {}", run_.cluster, reason);
  // Taking this one step again takes those that follow from it.
  const bool replaying = book_.SetReplaying(true);
  for (const LiveAttempt& live : attempts_.Live()) {
    if (live.record->pending) {
      Withdraw(live.record->number, message, now);
    } else {
      Preempt(live.record->number, message, now);
    }
  }
  book_.SetReplaying(replaying);
}

void RunState::Place(const std::string& cluster, TimePoint now) {
  book_.Record(journal::Placed{cluster}, now);
  if (!left_because_.empty() && cluster != run_.cluster)
    book_.AddNote(Format("it moved from {} to {}: {}", run_.cluster, cluster, left_because_));
  run_.cluster = cluster;
  run_.unplaced = false;
}

Result<> RunState::Join(int number, const std::string& key, const std::string& node,
                        const std::string& pod, TimePoint now) {
  ASSAY_TRY(attempts_.CheckLive(number));
  AttemptState& attempt = attempts_[number];
  if (!attempt.record.pending) {
    if (attempt.key == key && attempt.record.pod == pod) return {};
    return Fail(ErrorCode::kConflict, "this shard attempt's lease has been taken");
  }
  Admit(now);
  book_.Record(journal::Joined{number, key, node, pod}, now);
  attempt.key = key;
  attempt.record.pending = false;
  attempt.record.node = node;
  attempt.record.pod = pod;
  attempt.record.started = now;
  attempts_.BeginWork(now);
  book_.changes().attempts.push_back(attempt.record);
  return {};
}

void RunState::ReleaseReservation(int number, TimePoint now) {
  const int shard = attempt(number).shard;
  if (run_.dispatch == Dispatch::kStatic || !sections_.HasReservation(shard)) return;
  book_.Record(journal::ReservationReleased{number}, now);
  sections_.Retire(shard);
}

bool RunState::IsNeedless(int number) const {
  // With no other runner left, it is the one that closes.
  return attempt(number).pending && !sections_.empty() &&
         !sections_.HasReservation(attempt(number).shard) && sections_.FreeGroups() == 0 &&
         (attempts_.working() > 0 || !starts_.NeedsClosing());
}

void RunState::Withdraw(int number, std::string reason, TimePoint now) {
  if (attempt(number).ended) return;
  book_.Record(journal::Withdrawn{number, reason}, now);
  attempts_[number].withdrawn = true;
  Close(attempts_[number], {.ending = Ending::kDone, .message = std::move(reason)}, now);
}

void RunState::MarkTerminating(int number, const Finish& termination, bool displaced,
                               TimePoint now) {
  AttemptState& attempt = attempts_[number];
  const bool explains_it =
      attempt.record.cause == Cause::kPlatform && termination.ending == Ending::kLost;
  if (run_.verdict || attempt.termination || (attempt.record.ended && !explains_it)) return;
  const journal::Ended ending{number, termination.message, termination.ending};
  book_.Record(
      displaced ? journal::Event(journal::Displaced{ending}) : journal::Terminating{ending}, now);
  attempt.termination = termination;
  attempt.displaced = displaced;
  if (!attempt.record.ended) return;
  attempt.record.message = Clip(termination.message, kMaxMessageBytes);
  book_.Amend(attempt);
}

void RunState::SeePod(int number, const std::string& node, const std::string& image,
                      TimePoint now) {
  AttemptState& attempt = attempts_[number];
  ShardAttempt& record = attempt.record;
  if (run_.verdict ||
      ((node.empty() || !record.node.empty()) && (image.empty() || !record.image.empty())))
    return;
  book_.Record(journal::PodSeen{number, image, node}, now);
  if (record.node.empty()) record.node = node;
  if (record.image.empty()) record.image = image;
  book_.Amend(attempt);
}

Result<Claim> RunState::ClaimFor(int attempt, TimePoint now) const {
  ASSAY_TRY(attempts_.CheckLive(attempt));
  return Claim{.run_id = run_.id,
               .suite = run_.suite,
               .shard = attempts_[attempt].record.shard,
               .shards = run_.shards,
               .time_left = deadline().value_or(now) - now,
               .in_pod = !attempts_[attempt].key.empty(),
               .wants_source_digest = run_.on_server && run_.source_digest.empty(),
               .attempt = attempt,
               .sole = attempts_.sole(),
               .shared_folder = !run_.on_server && !attempts_.sole() && !sections_.empty(),
               .isolate = isolate_,
               .may_be_partial = run_.partial || (run_.change && !run_.change->observe),
               .plain_command = !sections_.empty() && run_.framework == "command",
               .built_by = built_by_,
               .source = run_.on_server ? std::optional(SourceToFetch(run_)) : std::nullopt};
}

Result<Pin> RunState::PinCommit(int attempt, const Pin& seen, TimePoint now) {
  ASSAY_TRY(attempts_.CheckLive(attempt));
  if (run_.source.git_url.empty() || !IsCommitId(seen.commit)) {
    return Invalid("only a run from git has a commit, and it is 40 or 64 hex digits");
  }
  if (!IsCommitId(run_.source.git_ref)) {
    book_.Record(journal::Pinned{attempt, seen.commit}, now);
    run_.source.git_ref = run_.origin.commit = seen.commit;
  }
  return Pin{run_.source.git_ref};
}

Result<Batch> RunState::Apply(int number, Report report, TimePoint now) {
  AttemptState& attempt = attempts_[number];
  if (report.sequence <= attempt.last_sequence) {
    return report.sequence == attempt.last_sequence ? attempt.last_reply : Batch();
  }
  ASSAY_TRY(attempts_.CheckLive(number));
  if (report.sequence != attempt.last_sequence + 1 && !attempt.may_skip_ahead) {
    return Invalid("report {} came before report {}", report.sequence, attempt.last_sequence + 1);
  }
  attempt.last_sequence = report.sequence;
  attempt.last_reply = {};
  if (IsRenewal(report)) return Batch();
  attempt.may_skip_ahead = false;

  book_.KeepLog(attempt, std::move(report.log));
  if (!book_.replaying()) {
    for (Observation& observation : report.observations) {
      Waive(observation, now);
      planner_.MarkIfNew(observation);
    }
  }
  KeepProvenance(report);
  journal::Reported entry{number, ForTheJournal(report), attempt.log_bytes};
  if (report.setup) attempt.record.setup = *report.setup;
  for (std::string& note : report.notes) book_.AddNote(std::move(note));
  for (SuiteError& error : report.errors) book_.AddError(std::move(error));
  if (report.built && built_by_ == 0) built_by_ = number;
  starts_.KeepParts(attempt, report);
  handouts_.Ingest(attempt, report);
  if (!run_.first_result && !book_.changes().results.empty()) {
    run_.first_result = now;
    book_.changes().first_result = true;
  }
  conclusion_.StopIfFailingFast();

  if (report.wants_work) attempt.last_reply = handouts_.HandOut(attempt, report, now);
  if (report.closing) {
    const bool all_listed = planner_.unlisted() && planner_.unlisted()->empty();
    attempt.last_reply.closing = starts_.Close(attempt, *report.closing, all_listed);
  }
  if (report.leaving) starts_.closing().OnLeaving(number);
  if (report.finish) {
    const Resources& used = report.finish->used;
    run_.used = {.milli_cpu = std::max(run_.used.milli_cpu, used.milli_cpu),
                 .memory_bytes = std::max(run_.used.memory_bytes, used.memory_bytes)};
    Close(attempt, *report.finish, now);
  }
  entry.handed = Fingerprint(attempt.last_reply);
  book_.Record(std::move(entry), now);
  return attempt.last_reply;
}

void RunState::KeepProvenance(const Report& report) {
  if (run_.on_server && run_.source_digest.empty() && sections_.empty())
    run_.source_digest = Clip(report.source_digest, 100);
  for (const auto& filter : report.filters) {
    if (run_.filters.size() < kMaxSuiteErrors)
      run_.filters.emplace(Clip(filter.first, 100), Clip(filter.second, kMaxMessageBytes));
  }
}

// The answer goes into the journal, since the quarantines may have changed by the time it is
// replayed.
void RunState::Waive(Observation& observation, TimePoint now) {
  observation.waiver.clear();
  const Section* section = sections_.Holding(observation.unit);
  if (section == nullptr || observation.outcome != Outcome::kFailed ||
      observation.cause != Cause::kTest)
    return;
  const std::string& test = observation.test.empty()
                                ? section->plan.units[observation.unit - section->plan.first].id
                                : observation.test;
  const Waivers::Decision decision = waivers_.Decide(run_, test, observation, now);
  observation.waiver = decision.quarantine;
  if (!decision.why_not.empty())
    book_.AddNote(Format("{} is not excused: {}", Clip(test, 500), decision.why_not));
}

void RunState::End(int number, const Finish& finish, TimePoint now) {
  if (attempt(number).ended) return;
  book_.Record(journal::Ended{number, finish.message, finish.ending}, now);
  attempts_[number].ended_from_outside = true;
  Close(attempts_[number], finish, now);
}

void RunState::Close(AttemptState& attempt, const Finish& finish, TimePoint now) {
  const Finish actual = ActualFinish(attempt, finish, stopping(), handouts_.HoldsWork(attempt));
  attempts_.End(attempt, actual, now);
  attempt.record.closed = finish.closed && starts_.closing().IsCloser(attempt.record.number);
  book_.changes().attempts.push_back(attempt.record);
  std::erase_if(book_.changes().amended,
                [&](const ShardAttempt& stale) { return stale.number == attempt.record.number; });
  book_.MarkChanged();

  if (actual.ending == Ending::kTimedOut) book_.Halt(actual.message);
  handouts_.TakeBackAll(attempt, actual.ending);
  isolate_ |= finish.main_died;
  starts_.OnEnded(attempt, finish);
  const int shard = attempt.record.shard;
  const bool stalled =
      run_.starts > 0 && (attempts_.live() == 0 || sections_.HasReservation(shard));
  if (attempts_.ReviewShard(attempt, actual.ending, stalled, run_.suite.retries))
    sections_.Retire(shard);
  conclusion_.StopIfFailingFast();
}

void RunState::Preempt(int number, std::string reason, TimePoint now) {
  ShardAttempt& record = attempts_[number].record;
  if (record.ended || record.preempted) return;
  book_.Record(journal::Preempted{number, reason}, now);
  record.preempted = true;
  record.message = std::move(reason);
  book_.changes().attempts.push_back(record);
}

void RunState::Stop(std::string reason, TimePoint now) {
  if (stopping()) return;
  book_.Record(journal::Stopped{reason}, now);
  book_.Halt(std::move(reason));
}

void RunState::ConcludeIfOver(TimePoint now) {
  if (!run_.verdict && attempts_.live() == 0 && ShardsWanted() == 0) conclusion_.Conclude(now);
}

Progress RunState::ProgressAt(TimePoint now) const {
  Progress progress{.live_shards = attempts_.working(),
                    .pending_shards = attempts_.live() - attempts_.working()};
  if (attempts_.sole() && attempts_.working() > 0) progress.live_shards = run_.shards;
  if (sections_.empty()) return progress;
  progress.units_done = run_.planned_units - sections_.UnaccountedUnits();
  if (!run_.verdict)
    progress.expected_end = planner_.estimate().ExpectedEnd(run_, progress.live_shards, now);
  return progress;
}

std::optional<RunChanges> RunState::TakeChanges(TimePoint now) {
  std::optional<RunChanges> changes = book_.TakeChanges();
  if (changes) run_.progress = ProgressAt(now);
  return changes;
}

}  // namespace assay
