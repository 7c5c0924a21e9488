#include "engine/run_state.h"

#include <deque>
#include <map>

#include "base/testing.h"
#include "engine/planning.h"
#include "engine/resume.h"
#include "engine/run_record.h"
#include "schema/serialize.h"

namespace assay {
namespace {

// Drives one run through random crashes, losses, repeats and reorderings, and keeps its own account
// of what really happened to hold the stored record against.
class RandomRun {
 public:
  explicit RandomRun(unsigned seed) : random_(seed) {}

  void Play() {
    TellOfThePast();
    for (int step = 0; !state_->run().verdict; ++step) {
      ASSERT_LT(step, 20'000) << "the run does not end";
      now_ += 10ms;
      if (auto attempt = state_->NextAttempt(now_); attempt && random_.Percent(70)) Start(*attempt);
      if (in_pods_ && random_.Percent(preemption_rate_ / 2)) Move();
      if (!runners_.empty()) Act(runners_[random_.Below(runners_.size())]);
      std::erase_if(runners_, [](const Runner& runner) { return runner.ended; });
      state_->ConcludeIfOver(now_);
      Store();
      if (!state_->run().verdict && random_.Percent(restart_rate_)) Restart();
    }
    CheckRecord();
  }

  [[nodiscard]] Verdict verdict() const {
    return record_.run.verdict.value_or(Verdict::kCancelled);
  }
  [[nodiscard]] bool partial() const { return record_.run.partial; }

 private:
  struct Runner {
    int attempt = 0;
    std::int64_t sequence = 0;
    bool listed = false;
    bool ended = false;
    bool preempted = false;
    bool outlived_a_server = false;
    std::deque<Step> hand;
    Report unsent;
    std::vector<Report> sent;
  };

  Listing RandomListing() {
    Listing listing{.framework = "fake", .dispatch = static_cast<Dispatch>(random_.Below(3))};
    const bool fixed = listing.dispatch == Dispatch::kStatic;
    for (int left = fixed ? shards_ : random_.Below(12); left > 0; --left) {
      Unit& unit =
          listing.units.emplace_back(Unit{.id = Format("t{}", fixed ? left : random_.Below(30))});
      if (fixed) continue;
      unit.file = Format("f{}", random_.Below(5));
      if (random_.Percent(10)) unit.affinity_keys = {"lock"};
      unit.exclusive = random_.Percent(5);
    }
    for (UnitIndex index = 0; const UnitIndex first : FirstsOfGroups(listing, true, false)) {
      Unit& unit = listing.units[index];
      const bool reused =
          index++ == first ? reuses_ && random_.Percent(50) : !listing.units[first].why.empty();
      if (!reused) continue;
      unit.reason = RunReason::kReused;
      unit.why = "earlier";
    }
    return listing;
  }

  Suite RandomSuite() {
    return {.shards = shards_,
            .split_by = static_cast<SplitBy>(random_.Below(2)),
            .retries = random_.Percent(80) ? 1 : 0,
            .fail_fast = random_.Percent(10),
            .reuse = {.enabled = reuses_}};
  }

  std::optional<ChangeSelection> RandomChange() {
    if (!random_.Percent(20)) return std::nullopt;
    return ChangeSelection{.paths = {Format("f{}", random_.Below(8))},
                           .budget_per_mille = 1 + random_.Below(1000),
                           .observe = random_.Percent(30)};
  }

  // Other runs end meanwhile, so each server finds another history.
  void TellOfThePast() {
    if (!inputs_.run.change) return;
    History timings;
    FailureHistory failures;
    for (const Unit& unit : listing_.units) {
      if (random_.Percent(95)) timings[unit.id].assign(3, random_.Below(100) * 1s);
      if (random_.Percent(20)) failures[unit.id].outcomes = 1 + random_.Below(8);
    }
    state_->SetHistory(std::move(timings));
    state_->SetFailureHistory(std::move(failures));
  }

  bool Fault() { return random_.Percent(fault_rate_); }

  void Start(ShardAttempt attempt) {
    if (state_->run().unplaced) {
      if (!runners_.empty()) return;
      state_->Place(attempt.cluster = random_.Letters("ab", 1), now_);
    }
    attempt.pending = in_pods_;
    state_->Admit(now_);
    state_->Start(attempt, "lease");
    record_.attempts.push_back(attempt);
    runners_.push_back({.attempt = attempt.number});
  }

  void Move() {
    state_->Unplace("a taint", now_);
    for (Runner& runner : runners_) runner.preempted = true;
    std::erase_if(runners_, [this](const Runner& runner) {
      return state_->attempt(runner.attempt).ended.has_value();
    });
  }

  void ActAsPendingPod(Runner& runner) {
    if (random_.Percent(30)) state_->ReleaseReservation(runner.attempt, now_);
    if (state_->IsNeedless(runner.attempt)) {
      state_->Withdraw(runner.attempt, "needless", now_);
      runner.ended = true;
    } else if (random_.Percent(50)) {
      EXPECT_TRUE(state_->Join(runner.attempt, "key", "node", "pod", now_));
      EXPECT_FALSE(state_->Join(runner.attempt, "other key", "node", "pod", now_));
      state_->SeePod(runner.attempt, "node", "image", now_);
    }
  }

  void Act(Runner& runner) {
    if (state_->attempt(runner.attempt).pending) {
      ActAsPendingPod(runner);
      return;
    }
    if (in_pods_ && Fault())
      state_->MarkTerminating(runner.attempt, {.message = "evicted"}, random_.Percent(50), now_);
    if (random_.Percent(preemption_rate_)) {
      state_->Preempt(runner.attempt, "preempted", now_);
      runner.preempted = true;
    }
    if (runner.preempted && random_.Percent(50)) {
      End(runner, Ending::kLost);
      return;
    }
    if (Fault()) Meddle(runner);
    if (Fault()) {
      // Whatever it has not sent is lost with it, and it may speak again too late.
      state_->End(runner.attempt, {.ending = Ending::kLost, .message = "lost"}, now_);
      runner.ended = true;
      runner.unsent.sequence = runner.sequence + 1;
      EXPECT_FALSE(state_->Apply(runner.attempt, runner.unsent, now_));
    } else if (!runner.listed) {
      if (Fault()) {
        End(runner, Ending::kEnvironment);
        return;
      }
      Listing listing = listing_;
      if (listing.dispatch != Dispatch::kStatic) random_.Shuffle(listing.units);
      const ListingReply reply = state_->List(runner.attempt, listing, now_).value();
      EXPECT_TRUE(reply.accepted);
      if (reply.reuses) ReportReused(runner, listing, reply);
      runner.listed = true;
    } else if (runner.hand.empty()) {
      runner.unsent.wants_work = true;
      const Batch batch = Send(runner);
      runner.hand.assign(batch.steps.begin(), batch.steps.end());
      CheckNoOverlap(runner);
      if (batch.steps.empty()) End(runner, Ending::kDone);
    } else {
      RunNext(runner);
    }
  }

  void ReportReused(Runner& runner, const Listing& listing, const ListingReply& reply) {
    for (std::size_t place = 0; place < listing.units.size(); ++place) {
      if (listing.units[place].reason != RunReason::kReused) continue;
      truth_.push_back({.unit = reply.plan_index[place],
                        .test = listing.dispatch == Dispatch::kStatic ? "case0" : "",
                        .outcome = Outcome::kPassed,
                        .message = std::to_string(truth_.size()),
                        .reused = true});
      runner.unsent.observations.push_back(truth_.back());
      runner.unsent.accounted.push_back(truth_.back().unit);
    }
  }

  // Repeats an old report, sends one ahead of its turn, or claims passes for work that is not its.
  void Meddle(Runner& runner) {
    if (!runner.sent.empty()) {
      EXPECT_TRUE(
          state_->Apply(runner.attempt, runner.sent[random_.Below(runner.sent.size())], now_));
    }
    Report forged{.sequence = runner.sequence + 2};
    for (UnitIndex unit = 0; unit < listing_.units.size() + 2; ++unit) {
      forged.observations.push_back({.unit = unit, .outcome = Outcome::kPassed});
      forged.accounted.push_back(unit);
    }
    if (!runner.outlived_a_server) {
      EXPECT_FALSE(state_->Apply(runner.attempt, forged, now_));
    }
    // What it holds for reuse is its own to report.
    if (runner.sent.empty() && !reuses_) {
      forged.sequence = ++runner.sequence;
      EXPECT_TRUE(state_->Apply(runner.attempt, forged, now_));
    }
  }

  void RunNext(Runner& runner) {
    const Step step = runner.hand.front();
    runner.hand.pop_front();
    if (Fault()) {
      constexpr std::array kEndings = {Ending::kDone, Ending::kEnvironment, Ending::kCrashed};
      const Ending ending = kEndings.at(random_.Below(kEndings.size()));
      if (ending == Ending::kCrashed) runner.unsent.errors.push_back({.message = "crash"});
      End(runner, ending);
      return;
    }
    const bool crashes = Fault();
    if (!step.replay) {
      const bool fixed = listing_.dispatch == Dispatch::kStatic;
      for (int test = 0; test < (fixed ? 2 : 1); ++test) {
        Observation seen{.unit = step.unit,
                         .test = fixed ? Format("case{}", test) : "",
                         .outcome = random_.Percent(10) ? Outcome::kSkipped : Outcome::kPassed,
                         .cause = random_.Percent(30) ? Cause::kEnvironment : Cause::kTest,
                         .message = std::to_string(truth_.size())};
        if (crashes || Fault()) seen.outcome = Outcome::kFailed;
        truth_.push_back(seen);
        runner.unsent.observations.push_back(seen);
      }
      runner.unsent.accounted.push_back(step.unit);
    }
    if (crashes) {
      runner.unsent.crashed.push_back(step.unit);
      End(runner, Ending::kDone);
    } else if (random_.Percent(50)) {
      Send(runner);
    }
  }

  Batch Send(Runner& runner) {
    Report report = std::exchange(runner.unsent, {});
    report.sequence = ++runner.sequence;
    runner.sent.push_back(report);
    suite_error_sent_ |= !report.errors.empty();
    for (const Observation& seen : report.observations) {
      std::set<Outcome>& outcomes = delivered_[{seen.unit, seen.test}];
      if (!outcomes.contains(Outcome::kPassed)) outcomes.insert(seen.outcome);
    }
    const Batch batch = state_->Apply(runner.attempt, report, now_).value();
    if (Fault()) {
      EXPECT_EQ(state_->Apply(runner.attempt, report, now_).value().steps, batch.steps);
    }
    return batch;
  }

  void End(Runner& runner, Ending ending) {
    runner.unsent.finish = {.ending = ending, .message = "ended"};
    Send(runner);
    runner.ended = true;
  }

  void Store() {
    const auto changes = state_->TakeChanges(now_);
    if (!changes) return;
    record_.run = state_->run();
    journal_.push_back(changes->journal);
    for (const Plan* section : changes->sections) record_.plan = *section;
    for (const ShardAttempt& attempt : changes->attempts)
      record_.attempts[attempt.number - 1] = attempt;
    std::ranges::copy(changes->results, std::back_inserter(record_.results));
    std::ranges::copy(changes->interrupted_units, std::back_inserter(record_.interrupted_units));
  }

  // A new server takes the run up from what was stored, and the runners notice nothing.
  void Restart() {
    auto resumed = assay::Resume(record_.run, journal_, record_.plan.units);
    ASSERT_TRUE(resumed) << resumed.error().message;
    EXPECT_EQ(Encode((*resumed)->run()), Encode(state_->run()));
    EXPECT_EQ((*resumed)->ShardsWanted(), state_->ShardsWanted());
    EXPECT_EQ((*resumed)->deadline(), state_->deadline());
    state_ = std::move(*resumed);
    TellOfThePast();
    for (Runner& runner : runners_) runner.outlived_a_server = true;
  }

  void CheckNoOverlap(const Runner& taker) const {
    for (const Runner& other : runners_) {
      if (&other == &taker || other.hand.empty()) continue;
      for (const Step& mine : taker.hand) {
        const PlannedUnit& unit = record_.plan.units[mine.unit];
        const PlannedUnit& running = record_.plan.units[other.hand.front().unit];
        EXPECT_NE(unit.group, running.group);
        EXPECT_FALSE(unit.exclusive || running.exclusive);
      }
    }
  }

  void CheckTest(const TestRecord& test) {
    int failures = 0;
    const TestResult* previous = nullptr;
    for (const TestResult* result : test.attempts) {
      const Observation& seen = truth_.at(std::stoul(result->message));
      EXPECT_TRUE(seen.unit == result->unit && seen.outcome == result->outcome);
      EXPECT_EQ(result->reused_from, seen.reused ? "earlier" : "");
      if (previous != nullptr) {
        EXPECT_NE(previous->outcome, Outcome::kPassed);
        EXPECT_GT(result->attempt, previous->attempt);
        EXPECT_NE(result->shard_attempt, previous->shard_attempt);
      }
      EXPECT_EQ(result->attempt > 1, result->previous_cause.has_value());
      failures += result->cause == Cause::kTest ? 1 : 0;
      previous = result;
    }
    EXPECT_LE(std::ssize(test.attempts), record_.run.suite.retries + 1);
    const bool fixed = listing_.dispatch == Dispatch::kStatic;
    const std::set<Outcome>& outcomes =
        delivered_[{test.unit, std::string(fixed ? test.test : "")}];
    EXPECT_EQ(test.standing.status() == Status::kPassed, outcomes.contains(Outcome::kPassed));
    EXPECT_EQ(test.standing.status() == Status::kFailed,
              failures > 0 && !outcomes.contains(Outcome::kPassed));
    EXPECT_EQ(test.standing.flaky(), failures > 0 && outcomes.contains(Outcome::kPassed));
    if (verdict() == Verdict::kPassed) {
      EXPECT_TRUE(outcomes.contains(Outcome::kPassed) || outcomes == std::set{Outcome::kSkipped});
    }
  }

  // Fewer than all only in a run that says that it is partial, and by how much.
  [[nodiscard]] std::size_t UnitsToRun() const {
    if (!record_.run.partial) return listing_.units.size();
    const ChangeSelection change = record_.run.change.value_or(ChangeSelection());
    EXPECT_FALSE(change.observe);
    return listing_.units.size() - change.outcome.value_or(SelectionOutcome()).units_left_out;
  }

  void CheckRecord() {
    Counts counts;
    std::set<std::pair<std::string_view, int>> names;
    std::set<UnitIndex> units;
    const std::vector<TestRecord> tests = TestsOf(record_);
    for (const TestRecord& test : tests) {
      CheckTest(test);
      Count(counts, test.standing);
      names.emplace(test.test, test.occurrence);
      units.insert(test.unit);
    }
    EXPECT_EQ(counts, record_.run.counts);
    EXPECT_EQ(names.size(), tests.size());
    if (record_.run.listed() && listing_.dispatch != Dispatch::kStatic) {
      EXPECT_EQ(tests.size(), UnitsToRun());
    }
    if (verdict() == Verdict::kPassed) {
      EXPECT_EQ(units.size(), UnitsToRun());
      EXPECT_TRUE(counts.passed > 0 && !suite_error_sent_);
    }
    if (fault_rate_ == 0) {
      EXPECT_EQ(verdict(), counts.passed > 0 ? Verdict::kPassed : Verdict::kEmpty);
      EXPECT_EQ(truth_.size(), tests.size()) << "each test runs once";
      EXPECT_EQ(std::ranges::count(record_.results, 1, &TestResult::attempt), std::ssize(tests))
          << "preemption spends no attempt";
    }
  }

  SeededRandom random_;
  int fault_rate_ = std::array{0, 1, 3, 10, 30}.at(random_.Below(5));
  int shards_ = 1 + random_.Below(4);
  bool reuses_ = random_.Percent(25);
  Listing listing_ = RandomListing();
  int preemption_rate_ = random_.Percent(30) ? 5 : 0;
  int restart_rate_ = random_.Percent(20) ? 10 : 0;
  bool in_pods_ = random_.Percent(40);
  RunInputs inputs_{
      .run = {{.suite = RandomSuite()}, {.change = RandomChange(), .shards = shards_}}};
  std::vector<std::string> journal_ = {Encode(inputs_)};
  std::unique_ptr<RunState> state_ = std::make_unique<RunState>(inputs_);
  TimePoint now_;
  std::vector<Runner> runners_;
  RunRecord record_;
  std::vector<Observation> truth_;  // Each is found again by its message.
  std::map<std::pair<UnitIndex, std::string>, std::set<Outcome>> delivered_;
  bool suite_error_sent_ = false;
};

TEST(RunState, EveryTestEndsWithOneStatusAndAPassHasEvidenceForEach) {
  constexpr unsigned kSeeds = 10'000;
  std::map<Verdict, unsigned> verdicts;
  unsigned partial = 0;
  for (unsigned seed = 0; seed < kSeeds; ++seed) {
    RandomRun run(seed);
    run.Play();
    ASSERT_FALSE(HasFailure()) << "seed " << seed;
    ++verdicts[run.verdict()];
    if (run.partial()) ++partial;
  }
  EXPECT_GT(partial, kSeeds / 100);
  for (const Verdict verdict :
       {Verdict::kPassed, Verdict::kFailed, Verdict::kIncomplete, Verdict::kEmpty}) {
    EXPECT_GT(verdicts[verdict], kSeeds / 50) << "too few runs end " << Name(verdict);
  }
}

}  // namespace
}  // namespace assay
