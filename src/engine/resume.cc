#include "engine/resume.h"

#include "base/text.h"
#include "schema/serialize.h"

namespace assay {
namespace {

std::unexpected<Error> Diverged() { return Invalid("its journal leads to another state"); }

}  // namespace

// Applies journal entries to a new RunState, which records none of them again.
class JournalReplay {
 public:
  JournalReplay(RunState& state, std::vector<PlannedUnit> units)
      : state_(state), units_(std::move(units)) {
    state_.book_.SetReplaying(true);
  }

  Result<> TakeStep(std::string_view lines) {
    for (const std::string_view line : Split(lines, '\n')) {
      if (!line.empty()) ASSAY_TRY(TakeLine(line));
    }
    state_.book_.DropChanges();
    return {};
  }

  // Checks the outcome, and restores what the journal does not hold.
  Result<> Finish(const Run& stored) {
    Run& run = state_.run_;
    if (run.counts != stored.counts || run.errors.size() != stored.errors.size()) return Diverged();
    run.number = stored.number;
    run.waiting_for = stored.waiting_for;
    run.position = stored.position;
    run.progress = stored.progress;
    for (AttemptState& attempt : state_.attempts_) attempt.may_skip_ahead = true;
    state_.book_.SetReplaying(false);
    return {};
  }

 private:
  Result<> TakeLine(std::string_view line) {
    if (line.starts_with(kTimesMoved)) {
      const std::optional<std::int64_t> by = ParseInteger(line.substr(kTimesMoved.size()));
      if (!by) return Diverged();
      state_.MoveTimes(Duration(*by));
      return {};
    }
    const JournalEntry entry = ASSAY_TRY(DecodeEntry(line));
    now_ = entry.time;
    const auto take = [this](const auto& event) -> Result<> {
      if constexpr (std::is_void_v<decltype(On(event))>) {
        On(event);
        return {};
      } else {
        return On(event);
      }
    };
    return std::visit(take, entry.event);
  }

  Result<> On(const journal::Started& event) {
    std::optional<ShardAttempt> next = state_.NextAttempt(now_);
    if (!next || next->number != event.attempt) return Diverged();
    next->node = event.node;
    next->pending = event.pending;
    state_.Start(*next, event.lease);
    return {};
  }

  Result<> On(const journal::Pinned& event) {
    ASSAY_TRY(state_.PinCommit(event.attempt, {.commit = event.commit}, now_));
    return {};
  }

  Result<> On(const journal::Listed& event) {
    const UnitIndex first = state_.sections_.UnitCount();
    const std::size_t size = event.units.value_or(units_.size() - first);
    if (first + size > units_.size()) return Diverged();
    Plan plan{.dispatch = event.listing.dispatch};
    for (PlannedUnit& unit : std::span(units_).subspan(first, size))
      plan.units.emplace_back(std::move(unit)).group -= first;
    state_.planner_.TakeListing(event, std::move(plan), now_);
    return {};
  }

  Result<> On(const journal::Reported& event) {
    AttemptState& attempt = state_.attempts_[event.attempt];
    attempt.may_skip_ahead = true;
    attempt.log_bytes = event.log_bytes;
    if (Fingerprint(ASSAY_TRY(state_.Apply(event.attempt, event.report, now_))) != event.handed)
      return Diverged();
    return {};
  }

  Result<> On(const journal::Joined& event) {
    return state_.Join(event.attempt, event.key, event.node, event.pod, now_);
  }
  void On(const journal::Admitted& /*event*/) { state_.Admit(now_); }
  void On(const journal::Ended& event) {
    state_.End(event.attempt, {.ending = event.ending, .message = event.message}, now_);
  }
  void On(const journal::Terminating& event) {
    state_.MarkTerminating(event.attempt, {.ending = event.ending, .message = event.message}, false,
                           now_);
  }
  void On(const journal::Displaced& event) {
    state_.MarkTerminating(event.attempt, {.ending = event.ending, .message = event.message}, true,
                           now_);
  }
  void On(const journal::Preempted& event) { state_.Preempt(event.attempt, event.reason, now_); }
  void On(const journal::Withdrawn& event) { state_.Withdraw(event.attempt, event.reason, now_); }
  void On(const journal::ReservationReleased& event) {
    state_.ReleaseReservation(event.attempt, now_);
  }
  void On(const journal::PodSeen& event) {
    state_.SeePod(event.attempt, event.node, event.image, now_);
  }
  void On(const journal::Unplaced& event) { state_.Unplace(event.reason, now_); }
  void On(const journal::Placed& event) { state_.Place(event.cluster, now_); }
  void On(const journal::Stopped& event) { state_.Stop(event.reason, now_); }
  void On(const journal::Cancelled& event) { state_.Cancel(event.reason, now_); }

  RunState& state_;
  std::vector<PlannedUnit> units_;
  TimePoint now_;
};

Result<std::unique_ptr<RunState>> Resume(const Run& stored, std::span<const std::string> journal,
                                         std::vector<PlannedUnit> units) {
  if (journal.empty()) return Diverged();
  auto state = std::make_unique<RunState>(ASSAY_TRY(Decode<RunInputs>(journal.front())));
  JournalReplay replay(*state, std::move(units));
  for (const std::string& step : journal.subspan(1)) ASSAY_TRY(replay.TakeStep(step));
  ASSAY_TRY(replay.Finish(stored));
  return state;
}

}  // namespace assay
