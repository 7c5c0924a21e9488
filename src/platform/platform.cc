#include "platform/platform.h"

#include <algorithm>

#include "control/admission.h"
#include "control/run_placement.h"
#include "platform/abandoned_runs.h"
#include "store/records/failure_store.h"

namespace assay {
namespace {

int Staying(const RunState& run) {
  const auto stays = [](const RunState::LiveAttempt& live) { return !live.record->preempted; };
  return static_cast<int>(std::ranges::count_if(run.LiveAttempts(), stays));
}

}  // namespace

Platform::Platform(Parts parts, std::shared_ptr<const Config> config)
    : parts_(std::move(parts)),
      config_(std::move(config)),
      leases_(parts_.executor, parts_.new_token) {}

void Platform::CancelAll() {
  for (const LiveRun& live : runs_) live.state->Cancel("the run was cancelled", parts_.clock.Now());
}

Result<Leases::Lease*> Platform::Find(const std::string& token) {
  ASSAY_TRY(health_);
  Leases::Lease* lease = leases_.Find(token);
  if (lease == nullptr) return Fail(ErrorCode::kUnknownCaller, "this token holds no lease");
  return lease;
}

Result<Leases::Lease*> Platform::Renew(const std::string& token) {
  Leases::Lease* lease = ASSAY_TRY(Find(token));
  lease->renewed = parts_.clock.Now();
  return lease;
}

Result<Platform::LeaseHolder> Platform::Identify(const std::string& token) {
  Leases::Lease* lease = ASSAY_TRY(Find(token));
  // A pod's first container calls too, and may be followed by a long silence.
  if (lease->renewed) lease->renewed = parts_.clock.Now();
  return LeaseHolder{.run = &lease->run->run(),
                     .attempt = lease->attempt,
                     .ended = lease->run->attempt(lease->attempt).ended.has_value(),
                     .lease = lease->id};
}

Result<Welcome> Platform::Join(const PodIdentity& pod, const std::string& token) {
  ASSAY_TRY(health_);
  const RunState* run = ASSAY_TRY(leases_.Join(pod, token, parts_.clock.Now()));
  Welcome welcome{.data_cache = pod.data_cache};
  for (const DataFile& file : run->run().suite.data) welcome.data.push_back(file.digest);
  return welcome;
}

Result<Claim> Platform::ClaimShard(const std::string& token) {
  const Leases::Lease* lease = ASSAY_TRY(Renew(token));
  const TimePoint now = parts_.clock.Now();
  Claim claim = ASSAY_TRY(lease->run->ClaimFor(lease->attempt, now));
  const Result<> equipped = parts_.host.Equip(*config_, lease->run->run(), claim);
  if (equipped) return claim;
  if (equipped.error().code == ErrorCode::kInvalid) {
    lease->run->End(lease->attempt,
                    {.ending = Ending::kHopeless, .message = equipped.error().message}, now);
  }
  return std::unexpected(equipped.error());
}

Result<Pin> Platform::PinCommit(const std::string& token, const Pin& seen) {
  const Leases::Lease* lease = ASSAY_TRY(Renew(token));
  return lease->run->PinCommit(lease->attempt, seen, parts_.clock.Now());
}

Result<ListingReply> Platform::List(const std::string& token, const Listing& listing) {
  const Leases::Lease* lease = ASSAY_TRY(Renew(token));
  shards_may_start_ = true;
  return lease->run->List(lease->attempt, listing, parts_.clock.Now());
}

Result<Batch> Platform::Ingest(const std::string& token, Report report) {
  // The cluster may have said already why it is being stopped.
  if (report.finish && report.finish->ending == Ending::kLost && !ASSAY_TRY(Identify(token)).ended)
    leases_.Reconcile(parts_.clock.Now());
  const Leases::Lease* lease = ASSAY_TRY(Renew(token));
  shards_may_start_ |= report.finish.has_value();
  Batch batch = ASSAY_TRY(lease->run->Apply(lease->attempt, std::move(report), parts_.clock.Now()));
  batch.stop = lease->asked_to_stop.has_value();
  return batch;
}

Result<> Platform::Commit() {
  ASSAY_TRY(health_);
  return KeepFirstFailure(shards_may_start_ ? Step() : Persist());
}

Result<> Platform::Reconcile() {
  ASSAY_TRY(health_);
  return KeepFirstFailure(Step());
}

Result<> Platform::Step() {
  shards_may_start_ = false;
  // 1. Learn what has happened: submissions, cancellations, timeouts, and runners that have gone.
  ASSAY_TRY(FollowTheStore(parts_.clock.Now()));
  const TimePoint now = parts_.clock.Now();
  for (const LiveRun& live : runs_) WatchTheTime(*live.state, now);
  leases_.Reconcile(now);
  for (const LiveRun& live : runs_) {
    if (!leases_.Of(*live.state).awaits_news) live.state->ConcludeIfOver(now);
  }
  // Other commands see from the store what is free.
  ASSAY_TRY(Persist());

  // 2. Forget the runs that are over, which frees their locks.
  std::erase_if(runs_, [this](const LiveRun& live) {
    const Run& run = live.state->run();
    if (!run.verdict || leases_.Of(*live.state).leases > 0) return false;
    parts_.host.Release(run);
    by_id_.erase(run.id);
    return true;
  });

  // 3. Choose clusters, share out the quota, start what has some, and tell the rest why they wait.
  ASSAY_TRY(Place(now));
  std::vector<Ruling> rulings = Admit(now);
  ASSAY_TRY(StartShards());
  for (std::size_t index = 0; index < runs_.size(); ++index)
    Explain(runs_[index], std::move(rulings[index]), now);
  ASSAY_TRY(Persist());

  // 4. A Job is made, and a runner told to stop, only once that is on record.
  leases_.Reconcile(parts_.clock.Now());
  ASSAY_TRY(Persist());
  leases_.StopRunners();
  return {};
}

Result<> Platform::FollowTheStore(TimePoint now) {
  const std::vector<RunPulse> pulses = ASSAY_TRY(parts_.store.Unfinished());
  const std::size_t known = runs_.size();
  for (const RunPulse& pulse : pulses) {
    if (!parts_.host.Owns(pulse)) continue;
    if (!by_id_.contains(pulse.id)) ASSAY_TRY(TakeUp(pulse.id, now));
    if (pulse.cancel_reason.empty() || !by_id_.contains(pulse.id)) continue;
    by_id_[pulse.id]->Cancel(pulse.cancel_reason, now);
  }
  if (runs_.size() > known) {
    std::ranges::sort(runs_, GoesBefore,
                      [](const LiveRun& live) -> const Run& { return live.state->run(); });
  }
  return {};
}

Result<> Platform::TakeUp(const std::string& run_id, TimePoint now) {
  Store& store = parts_.store;
  const Run stored = ASSAY_TRY(store.GetRun(run_id));
  const std::vector<std::string> journal = ASSAY_TRY(store.GetJournal(run_id));
  std::vector<PlannedUnit> units;
  if (stored.listed()) units = ASSAY_TRY(store.GetUnits(run_id));
  auto state = RunState::Resume(stored, journal, std::move(units));
  if (!state) {
    return Abandon(store, run_id,
                   "this version of Assay cannot resume it: " + state.error().message);
  }
  LiveRun& live = runs_.emplace_back(LiveRun{.state = std::move(*state)});
  by_id_[run_id] = live.state.get();
  live.shards_granted = Staying(*live.state);
  leases_.Adopt(*live.state, now);
  if (!stored.admitted && live.shards_granted == 0) return {};
  ASSAY_TRY(LoadQuarantines(*live.state));
  return LoadHistory(live);
}

Result<> Platform::LoadQuarantines(RunState& run) {
  const Tenant* tenant = config_->FindTenant(run.run().tenant);
  run.SetQuarantines(ASSAY_TRY(parts_.store.quarantines().List(run.run().tenant)),
                     tenant == nullptr ? QuarantineRules() : tenant->quarantine,
                     parts_.clock.Now());
  return {};
}

// Not until it is needed, since thousands of runs may be waiting.
Result<> Platform::LoadHistory(LiveRun& live) {
  if (std::exchange(live.has_history, true)) return {};
  const Run& run = live.state->run();
  live.state->SetHistory(ASSAY_TRY(parts_.store.GetHistory(run.tenant, run.suite.name)));
  if (run.listed()) return {};
  live.state->SetFailureHistory(
      ASSAY_TRY(FailureStore(parts_.store.database()).Of(run.tenant, run.suite.name)));
  return {};
}

void Platform::WatchTheTime(RunState& run, TimePoint now) const {
  if (run.run().verdict) return;
  if (run.deadline() && now >= run.deadline()) run.Stop(TimeoutMessage(run.run().suite), now);
  const Duration limit = config_->limits.queue_timeout;
  if (!run.run().waiting_for.empty() && now - run.waiting_since().value_or(now) > limit) {
    run.Stop(Format("it waited over {} for {}", FormatDuration(limit), run.run().waiting_for), now);
  }
}

Result<> Platform::Place(TimePoint now) {
  const std::vector<ClusterState> states = ASSAY_TRY(parts_.host.Clusters(*config_, now));
  if (states.empty()) return {};
  std::vector<LiveRun*> owners;
  std::vector<Resident> residents;
  for (LiveRun& live : runs_) {
    const RunState& state = *live.state;
    const auto shards = static_cast<int>(state.LiveAttempts().size());
    if (shards == 0 && state.ShardsWanted() == 0) continue;
    owners.push_back(&live);
    if (!state.waiting_since()) live.waited_on.clear();
    Resident& resident = residents.emplace_back(
        Resident{.run = &state.run(), .shards = shards, .waited_on = live.waited_on});
    if (const auto since = state.waiting_since())
      resident.waiting_since = std::max(*since, live.placed);
  }
  for (Move& move : PlaceRuns(*config_, states, residents, now)) {
    LiveRun& live = *owners[move.resident];
    if (!live.state->run().unplaced) {
      if (!move.to.empty()) live.waited_on.push_back(live.state->run().cluster);
      live.state->Unplace(move.reason, now);
      live.cluster_wait =
          Format("its shards to leave {}: {}", live.state->run().cluster, move.reason);
    } else {
      live.cluster_wait = std::move(move.reason);
    }
    live.shards_granted = 0;
    if (move.to.empty()) continue;
    live.state->Place(move.to, now);
    live.placed = now;
  }
  return {};
}

std::vector<Ruling> Platform::Admit(TimePoint now) {
  std::vector<Contender> contenders;
  contenders.reserve(runs_.size());
  for (LiveRun& live : runs_) {
    Contender& contender = contenders.emplace_back(Contender{.run = &live.state->run()});
    for (const RunState::LiveAttempt& attempt : live.state->LiveAttempts()) {
      contender.held.push_back({.attempt = attempt.record->number,
                                .since = attempt.record->started,
                                .leaving = attempt.record->preempted || live.state->stopping()});
    }
    // Quota for which it has no more work goes back at once.
    const int staying = Staying(*live.state);
    const int wanted = live.state->run().unplaced ? 0 : live.state->ShardsWanted();
    const int spare = std::clamp(live.shards_granted - staying, 0, wanted);
    live.shards_granted = staying + spare;
    contender.held.resize(contender.held.size() + spare, {.since = now});
    contender.wanted = wanted - spare;
  }
  std::vector<Ruling> rulings = AdmitRuns(*config_, contenders, now);
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    LiveRun& live = runs_[index];
    for (Eviction& eviction : rulings[index].evictions) {
      --live.shards_granted;
      if (eviction.attempt != 0)
        live.state->Preempt(eviction.attempt, std::move(eviction.reason), now);
    }
    live.shards_granted += rulings[index].granted;
    live.awaits_lock = rulings[index].awaits_lock;
    if (live.awaits_lock) live.placed = live.lock_freed = now;
    if (rulings[index].granted == 0) continue;
    const Cluster* cluster = config_->FindCluster(live.state->run().cluster);
    if (!cluster->kueue()) live.state->Admit(now);
  }
  return rulings;
}

std::map<std::string_view, Resources> Platform::UsedByCluster() const {
  std::map<std::string_view, Resources> used;
  for (const LiveRun& live : runs_) {
    for (const RunState::LiveAttempt& attempt : live.state->LiveAttempts()) {
      used[live.state->run().cluster] += attempt.record->reserved;
    }
  }
  return used;
}

Result<> Platform::StartShards() {
  std::map<std::string_view, Resources> used = UsedByCluster();
  for (LiveRun& live : runs_) ASSAY_TRY(StartShardsOf(live, used[live.state->run().cluster]));
  return {};
}

Result<> Platform::StartShardsOf(LiveRun& live, Resources& used) {
  RunState& run = *live.state;
  live.capacity_wait.clear();
  bool has_started = false;
  for (int spare = live.shards_granted - Staying(run); spare > 0; --spare) {
    ASSAY_TRY(LoadHistory(live));
    const std::optional<ShardAttempt> attempt = run.NextAttempt(parts_.clock.Now());
    if (!attempt) break;
    if (auto reason = ASSAY_TRY(parts_.host.Reserve(*config_, run.run(), *attempt, used))) {
      live.capacity_wait = std::move(*reason);
      break;
    }
    if (!std::exchange(has_started, true)) ASSAY_TRY(LoadQuarantines(run));
    leases_.Start(run, *attempt);
    used += attempt->reserved;
  }
  return {};
}

void Platform::Explain(LiveRun& live, Ruling ruling, TimePoint now) const {
  if (live.state->run().verdict) return;
  std::string reason =
      live.capacity_wait.empty() ? std::move(ruling.waiting_for) : live.capacity_wait;
  if (live.state->run().unplaced) reason = live.cluster_wait;
  if (reason.empty()) reason = leases_.Of(*live.state).waiting_for;
  // One run's start moves a whole queue up, and each move is a write.
  const bool goes_on_waiting = !reason.empty() && !live.state->run().waiting_for.empty() &&
                               (ruling.position == 0) == (live.state->run().position == 0);
  if (goes_on_waiting && now - live.last_explained < 1s) return;
  live.last_explained = now;
  live.state->SetWaiting(std::move(reason), ruling.position);
}

Result<> Platform::Persist() {
  const TimePoint now = parts_.clock.Now();
  std::vector<std::pair<const Run*, RunChanges>> steps;
  for (const LiveRun& live : runs_) {
    if (auto changes = live.state->TakeChanges(now))
      steps.emplace_back(&live.state->run(), std::move(*changes));
  }
  if (steps.empty()) return {};
  ASSAY_TRY(parts_.store.Transaction([&]() -> Result<> {
    for (const auto& [run, changes] : steps) ASSAY_TRY(parts_.store.Commit(*run, changes));
    return {};
  }));
  for (const auto& [run, changes] : steps) parts_.observer(*run, changes);
  return {};
}

Result<> Platform::KeepFirstFailure(Result<> outcome) {
  if (health_ && !outcome) health_ = Fail(ErrorCode::kUnavailable, "{}", outcome.error().message);
  return health_;
}

std::vector<const Run*> Platform::LiveRuns() const {
  std::vector<const Run*> runs;
  for (const LiveRun& live : runs_) {
    if (!live.state->run().verdict) runs.push_back(&live.state->run());
  }
  return runs;
}

std::map<std::string, std::vector<RunLoad>> Platform::Loads() const {
  std::map<std::string_view, Resources> used = UsedByCluster();
  std::map<std::string, std::vector<RunLoad>> loads;
  for (const LiveRun& live : runs_) {
    const RunState& state = *live.state;
    const Run& run = state.run();
    const Cluster* cluster = config_->FindCluster(run.cluster);
    if (run.verdict || live.awaits_lock || cluster == nullptr) continue;
    const int pending = static_cast<int>(std::ranges::count_if(
        state.LiveAttempts(),
        [](const RunState::LiveAttempt& one) { return one.record->pending; }));
    const int wanted = state.ShardsWanted();
    const Leases::Summary& pods = leases_.Of(state);
    const bool cluster_is_full =
        wanted > 0 && ReasonToWait(ShardRequest(run.suite), used[run.cluster], cluster->capacity);
    std::optional<TimePoint> idle_since = state.waiting_since();
    if (idle_since) idle_since = std::max(*idle_since, live.lock_freed);
    loads[run.cluster].push_back(
        {.run = &run,
         .running = static_cast<int>(state.LiveAttempts().size()) - pending,
         .waiting = pending + wanted,
         .blocked = (wanted > 0 && !run.waiting_for.empty()) || pods.queued || pods.blocked,
         .lacks_room = cluster_is_full || (pending > 0 && !pods.queued),
         .idle_since = idle_since});
  }
  return loads;
}

}  // namespace assay
