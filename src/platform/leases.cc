#include "platform/leases.h"

#include <algorithm>

#include "base/crypto.h"
#include "base/text.h"

namespace assay {
namespace {

std::string IdOf(const std::string& token) { return Sha256::Of(token).substr(0, 32); }

// How long a runner that must stop has before it is killed.
Duration TimeToLeave(const Suite& suite) {
  constexpr Duration kTimeToReport = 5s;
  constexpr Duration kTimeToUpload = 120s;
  return kGracePeriod + (suite.artifacts.empty() ? kTimeToReport : kTimeToUpload);
}

}  // namespace

void Leases::Start(RunState& run, ShardAttempt attempt) {
  const std::string token = RandomHex(24);
  const LeaseGrant grant{.id = IdOf(token), .token = token};
  const Result<std::string> node = executor_.Start(run.run(), grant);
  attempt.node = node.value_or("");
  run.Start(attempt, grant.id);
  if (node) {
    leases_[grant.id] = {.run = &run, .attempt = attempt.number, .renewed = attempt.started};
  } else {
    run.End(attempt.number, {.ending = Ending::kLost, .message = node.error().message},
            attempt.started);
  }
}

void Leases::Adopt(RunState& run, TimePoint now) {
  for (const RunState::LiveAttempt& live : run.LiveAttempts()) {
    leases_[std::string(live.lease)] = {
        .run = &run, .attempt = live.record->number, .renewed = now};
  }
}

void Leases::Reconcile(TimePoint now) {
  for (const RunnerExit& exit : executor_.Poll()) {
    const auto lease = leases_.extract(exit.lease);
    if (!lease) continue;
    lease.mapped().run->End(lease.mapped().attempt,
                            {.ending = Ending::kLost, .message = "the runner " + exit.description},
                            now);
  }
  for (auto& [id, lease] : leases_) Watch(id, lease, now);
  std::erase_if(leases_, [this](const auto& entry) {
    return entry.second.run->attempt(entry.second.attempt).ended && !executor_.Has(entry.first);
  });
}

void Leases::Watch(const std::string& id, Lease& lease, TimePoint now) {
  RunState& run = *lease.run;
  const auto take_away = [&](std::string why) {
    run.End(lease.attempt, {.ending = Ending::kLost, .message = std::move(why)}, now);
    executor_.Kill(id);
  };
  if (now - lease.renewed > kLeaseLength) {
    take_away(
        Format("the runner was silent for {}, and lost its lease", FormatDuration(kLeaseLength)));
    return;
  }
  // Past the deadline each runner stops by itself, and names the test that was running.
  const TimePoint deadline = run.deadline().value_or(TimePoint::max());
  const bool must_stop = run.stopping() || run.attempt(lease.attempt).preempted;
  if (must_stop && !lease.asked_to_stop && now < deadline) {
    lease.asked_to_stop = now;
    executor_.Stop(id);
  }
  if (now - TimeToLeave(run.run().suite) > lease.asked_to_stop.value_or(deadline)) {
    take_away("the runner did not stop when it was told to");
  }
}

Leases::Lease* Leases::Find(const std::string& token) {
  const auto found = leases_.find(IdOf(token));
  return found == leases_.end() ? nullptr : &found->second;
}

bool Leases::AnyOf(const RunState& run) const {
  return std::ranges::any_of(leases_, [&](const auto& entry) { return entry.second.run == &run; });
}

}  // namespace assay
