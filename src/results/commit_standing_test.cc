#include "results/commit_standing.h"

#include <gmock/gmock.h>

#include "base/testing.h"

namespace assay {
namespace {

constexpr std::optional<Verdict> kGoing = std::nullopt;

FollowedRun Whole(std::string suite, std::optional<Verdict> verdict) {
  return {.tenant = "default", .suite = std::move(suite), .verdict = verdict};
}

FollowedRun Subset(std::string suite, std::optional<Verdict> verdict) {
  FollowedRun run = Whole(std::move(suite), verdict);
  run.subset = true;
  return run;
}

// The runs are in the order of their submission.
std::string_view StateAfter(std::vector<FollowedRun> runs, const RepositoryRule& rule = {}) {
  for (int number = 0; FollowedRun & run : runs) run.number = ++number;
  return Name(StandingOfCommit(std::move(runs), rule).state);
}

TEST(CommitStanding, TheWorstSuiteDecidesOnceAllHaveEnded) {
  using enum Verdict;
  EXPECT_EQ(StateAfter({}), "pending");
  EXPECT_EQ(StateAfter({Whole("a", kFailed), Whole("b", kGoing)}), "pending");
  EXPECT_EQ(StateAfter({Whole("a", kEmpty), Whole("b", kFailed), Whole("c", kPassed)}), "failure");
  EXPECT_EQ(StateAfter({Whole("a", kPassed), Whole("b", kCancelled)}), "error");
  EXPECT_EQ(StateAfter({Whole("a", kFailed), Whole("a", kPassed)}), "success");
  EXPECT_EQ(StateAfter({Whole("a", kGoing), Whole("a", kFailed)}), "failure");
}

TEST(CommitStanding, AMissingSuiteHoldsBackASuccessAndNotAFailure) {
  using enum Verdict;
  EXPECT_EQ(StateAfter({Whole("a", kPassed)}, {.suites = {"a", "b"}}), "pending");
  EXPECT_EQ(StateAfter({Whole("a", kFailed)}, {.suites = {"a", "b"}}), "failure");
  EXPECT_EQ(StateAfter({Whole("a", kPassed)}, {.suites = {"other/a"}}), "pending");
  EXPECT_EQ(StateAfter({Whole("a", kPassed)}, {.suites = {"default/a"}}), "success");
}

TEST(CommitStanding, ASubsetHidesNoFailure) {
  using enum Verdict;
  const RepositoryRule lenient{.accept_subsets = true};
  EXPECT_EQ(StateAfter({Subset("a", kPassed)}), "pending");
  EXPECT_EQ(StateAfter({Subset("a", kPassed)}, lenient), "success");
  EXPECT_EQ(StateAfter({Whole("a", kPassed), Subset("a", kPassed)}), "success");
  EXPECT_EQ(StateAfter({Whole("a", kFailed), Subset("a", kPassed)}, lenient), "failure");
  EXPECT_EQ(StateAfter({Subset("a", kFailed), Subset("a", kPassed)}, lenient), "failure");
  EXPECT_EQ(StateAfter({Subset("a", kIncomplete), Subset("a", kPassed)}, lenient), "success");
  EXPECT_EQ(StateAfter({Subset("a", kFailed), Whole("a", kPassed)}), "success");
}

TEST(CommitStanding, OnlyARunOfTheSameThingReplacesAFailure) {
  const auto state_after = [](void (*change)(assay::Run&)) {
    assay::Run run{.suite = {.name = "unit"}, .verdict = Verdict::kFailed};
    const FollowedRun failed = FollowedRunOf(run);
    run.verdict = Verdict::kPassed;
    change(run);
    return StateAfter({failed, FollowedRunOf(run)});
  };
  EXPECT_EQ(state_after([](auto& run) { run.suite.shards = 8; }), "success");
  EXPECT_EQ(state_after([](auto& run) { run.suite.timeout *= 2; }), "success");
  EXPECT_EQ(state_after([](auto& run) { run.source.bundle = "rebuilt"; }), "success");
  EXPECT_EQ(state_after([](auto& run) { run.suite.command.shell = "true"; }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.suite.report = ReportKind::kNone; }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.suite.retries = 0; }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.suite.services.resize(1); }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.suite.placement.affinity.names = {"a"}; }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.labels["compiler"] = "clang"; }), "failure");
  EXPECT_EQ(state_after([](auto& run) { run.environment = "staging"; }), "failure");
}

std::vector<FollowedRun> RandomRuns(Dice& dice) {
  std::vector<FollowedRun> runs(1 + dice.Below(7));
  for (int number = 0; FollowedRun & run : runs) {
    run = {.number = ++number,
           .tenant = dice.Letters("xxxxy", 1),
           .suite = dice.Letters("aab", 1),
           .variant = dice.Letters("11112", 1),
           .pull_request = dice.Percent(85) ? 7 : 0,
           .subset = dice.Percent(25),
           .verdict = dice.Percent(70) ? Verdict::kPassed : static_cast<Verdict>(dice.Below(5))};
    if (dice.Percent(10)) run.verdict.reset();
  }
  return runs;
}

bool IsLaterOfItsKind(const FollowedRun& later, const FollowedRun& run) {
  return later.number > run.number && later.tenant == run.tenant && later.suite == run.suite &&
         later.variant == run.variant && later.pull_request == run.pull_request;
}

TEST(CommitStanding, GreenMeansThatEveryRunPassedOrWasMadeGood) {
  int greens = 0;
  for (unsigned seed = 0; seed < 5000; ++seed) {
    Dice dice(seed);
    std::vector<FollowedRun> runs = RandomRuns(dice);
    const RepositoryRule rule{.suites = {"a"}, .accept_subsets = dice.Percent(50)};
    const CommitState state = StandingOfCommit(runs, rule).state;
    dice.Shuffle(runs);
    ASSERT_EQ(StandingOfCommit(runs, rule).state, state) << "seed " << seed;
    if (state != CommitState::kSuccess) continue;
    ++greens;
    ASSERT_GT(std::ranges::count(runs, "a", &FollowedRun::suite), 0) << "seed " << seed;
    for (const FollowedRun& run : runs) {
      const bool needs_whole = !run.subset || !run.verdict || run.verdict == Verdict::kFailed;
      const auto makes_good = [&](const FollowedRun& later) {
        return IsLaterOfItsKind(later, run) && later.verdict == Verdict::kPassed &&
               !(later.subset && needs_whole);
      };
      ASSERT_TRUE(run.verdict == Verdict::kPassed || std::ranges::any_of(runs, makes_good))
          << "seed " << seed;
    }
  }
  EXPECT_GT(greens, 500);
}

TEST(CommitStanding, ALateResultChangesNothingButPending) {
  for (unsigned seed = 0; seed < 5000; ++seed) {
    Dice dice(seed);
    std::vector<FollowedRun> runs = RandomRuns(dice);
    const RepositoryRule rule{.accept_subsets = dice.Percent(50)};
    const CommitState before = StandingOfCommit(runs, rule).state;
    if (before == CommitState::kPending) continue;
    for (FollowedRun& run : runs) {
      if (!run.verdict) run.verdict = static_cast<Verdict>(dice.Below(5));
    }
    ASSERT_EQ(StandingOfCommit(runs, rule).state, before) << "seed " << seed;
  }
}

}  // namespace
}  // namespace assay
