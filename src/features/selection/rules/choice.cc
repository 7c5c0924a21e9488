#include "features/selection/rules/choice.h"

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "base/glob.h"
#include "base/text.h"
#include "features/selection/rules/ranking.h"

namespace assay {
namespace {

constexpr std::size_t kRunsToLearnFrom = 3;
constexpr std::size_t kMostMissesNamed = 1000;
constexpr int kOpeningPerMille = 250;

// As in .gitignore: a folder stands for all in it, and a bare name is found at any depth.
Glob NominatedBy(std::string pattern) {
  if (pattern.ends_with('/')) pattern.pop_back();
  if (!pattern.contains('/')) return Glob("**/" + pattern);
  if (pattern.starts_with("./") || pattern.starts_with('/'))
    pattern.erase(0, pattern.find('/') + 1);
  return Glob(pattern);
}

bool HoldsPath(const Glob& glob, std::string_view path) {
  while (!glob.Matches(path)) {
    if (!path.contains('/')) return false;
    path = path.substr(0, path.rfind('/'));
  }
  return true;
}

// Empty if it need not be.
std::string WhyFull(const Run& run, const ChangeSelection& change, const Plan& plan,
                    const History& timings) {
  if (run.urgency != Urgency::kPremerge)
    return Format("a {} run is always full", Name(run.urgency));
  if (plan.dispatch == Dispatch::kStatic)
    return "the command splits its own tests; give it `list`, so that some can be chosen";
  if (change.paths.size() > kMaxChangedPaths)
    return Format("over {} files changed", WithThousands(kMaxChangedPaths));
  for (const std::string& pattern : run.suite.full_run_on) {
    const Glob glob = NominatedBy(pattern);
    for (const std::string& path : change.paths) {
      if (path == pattern || HoldsPath(glob, path))
        return Format("{} changed, and fullRunOn has {}", Clip(path, 500), Clip(pattern, 500));
    }
  }
  const std::int64_t known = std::ranges::count_if(plan.units, [&](const PlannedUnit& unit) {
    const auto samples = timings.find(unit.id);
    return samples != timings.end() && samples->second.size() >= kRunsToLearnFrom;
  });
  if (2 * known >= std::ssize(plan.units)) return "";
  return Format("there is too little history: {} of {} have {} recorded runs, and half must",
                WithThousands(known), Plural(std::ssize(plan.units), "test"), kRunsToLearnFrom);
}

// Those that must run are paid for first. Returns what is left out, in the order of its rank.
std::vector<RankedGroup> SpendBudget(std::vector<RankedGroup> groups, Duration budget, int least) {
  const auto others = std::ranges::find_if_not(groups, &RankedGroup::must_run);
  budget -= ShareOfCost({groups.begin(), others}, 1000);
  const auto fitting = static_cast<std::ptrdiff_t>(PutFittingFirst({others, groups.end()}, budget));
  // A run of nothing would prove nothing.
  const auto kept = std::max<std::ptrdiff_t>(others - groups.begin() + fitting, least);
  groups.erase(groups.begin(), groups.begin() + std::min(kept, std::ssize(groups)));
  return groups;
}

std::vector<UnitIndex> LikelyFailures(const std::vector<RankedGroup>& groups) {
  std::vector<UnitIndex> likely;
  Duration room = ShareOfCost(groups, kOpeningPerMille);
  for (const RankedGroup& group : groups) {
    if (!(group.suspected || group.reached) || (group.cost > room && !likely.empty())) continue;
    likely.push_back(group.first);
    room -= group.cost;
  }
  return likely;
}

std::string DescribeGrounds(const std::vector<RankedGroup>& groups) {
  constexpr auto kGrounds = std::to_array<std::pair<Ground, std::string_view>>(
      {{Ground::kNew, "new"},
       {Ground::kChanged, "changed"},
       {Ground::kFailedLast, "failed last time"},
       {Ground::kTiedToChange, "tied to the change"}});
  std::vector<std::string> parts;
  for (const auto& [ground, words] : kGrounds) {
    std::int64_t units = 0;
    for (const RankedGroup& group : groups) units += group.ground == ground ? group.units : 0;
    if (units > 0) parts.push_back(Format("{} {}", WithThousands(units), words));
  }
  return Join(parts, ", ");
}

std::string DescribeLeftOut(const Run& run, const ChangeSelection& change, const Plan& plan,
                            const SelectionOutcome& outcome, const std::vector<UnitIndex>& groups) {
  std::vector<std::string> names;
  names.reserve(groups.size());
  for (const UnitIndex first : groups) {
    const PlannedUnit& unit = plan.units[first];
    const bool is_file = run.suite.split_by == SplitBy::kFile && !unit.file.empty();
    names.push_back(Clip(is_file ? unit.file : unit.id, 200));
  }
  return Format(
      "selection {} {} of {} (about {}), as too unlikely to fail for a budget of {}% with {} "
      "changed since {}: {}{}",
      change.observe ? "would leave out" : "left out", WithThousands(outcome.units_left_out),
      Plural(std::ssize(plan.units), "test"), FormatDuration(outcome.time_left_out),
      change.budget_per_mille / 10.0, Plural(std::ssize(change.paths), "file"), change.since,
      JoinFirstFew(names), change.observe ? "" : Format(". `assay select {}` lists them", run.id));
}

std::string DescribeReached(std::span<const RankedGroup> all, std::span<const RankedGroup> left_out,
                            bool observe) {
  const auto reached_in = [](std::span<const RankedGroup> groups) {
    std::int64_t units = 0;
    for (const RankedGroup& group : groups) units += group.reached ? group.units : 0;
    return units;
  };
  const std::string_view were = reached_in(left_out) == 1 ? "was" : "were";
  return Format("the change is known to reach {}, and {} of them {} left out",
                Plural(reached_in(all), "test"), WithThousands(reached_in(left_out)),
                observe ? "would be" : were);
}

}  // namespace

PlanChoice ChooseUnits(const Run& run, const Plan& plan, const History& timings,
                       const FailureHistory& failures) {
  PlanChoice choice;
  const bool may_reorder = run.urgency == Urgency::kPremerge &&
                           plan.dispatch != Dispatch::kStatic &&
                           !std::ranges::all_of(plan.units, &PlannedUnit::guessed);
  const bool has_clues =
      run.change || !failures.empty() || std::ranges::any_of(plan.units, &PlannedUnit::guessed);
  std::vector<RankedGroup> groups;
  Duration budget{};
  if (may_reorder && has_clues) {
    groups =
        RankGroups(plan, failures, run.change ? run.change->paths : std::vector<std::string>());
    // The budget is a share of the whole suite, and what is reused spends none of it.
    if (run.change) budget = ShareOfCost(groups, run.change->budget_per_mille);
    std::erase_if(groups, [](const RankedGroup& group) { return group.reused; });
    choice.likely = LikelyFailures(groups);
  }
  if (!run.change) return choice;

  const ChangeSelection& change = *run.change;
  SelectionOutcome& outcome = choice.outcome.emplace();
  outcome.full_because = WhyFull(run, change, plan, timings);
  std::vector<RankedGroup> left_out;
  if (outcome.full_because.empty()) {
    left_out = SpendBudget(groups, budget, run.planned_units == 0 ? 1 : 0);
    if (left_out.empty()) outcome.full_because = "each test fits the budget or must run";
  }
  for (const RankedGroup& group : left_out) {
    choice.left_out.push_back(group.first);
    outcome.units_left_out += group.units;
    outcome.time_left_out += group.cost;
  }
  if (choice.left_out.empty()) {
    choice.notes = {"selection leaves no test out, since " + outcome.full_because};
    return choice;
  }
  choice.notes = {DescribeLeftOut(run, change, plan, outcome, choice.left_out)};
  if (std::ranges::any_of(groups, &RankedGroup::reached))
    choice.notes.push_back(DescribeReached(groups, left_out, change.observe));
  if (const std::string grounds = DescribeGrounds(groups); !grounds.empty())
    choice.notes.push_back("tests that run whatever the budget, with those in their files: " +
                           grounds);
  return choice;
}

std::vector<bool> UnitsIn(const Plan& plan, const std::vector<UnitIndex>& groups) {
  std::vector<bool> inside(plan.units.size());
  for (const UnitIndex first : groups) inside.at(first) = true;
  for (std::size_t index = 0; index < inside.size(); ++index)
    inside[index] = inside[plan.units[index].group];
  return inside;
}

void MissWatch::See(const TestResult& result) {
  const bool waived = result.blame && !result.blame->waiver.empty();
  if (result.cause == Cause::kTest && !waived) {
    failed_.emplace(result.unit, result.test, result.occurrence);
  } else if (result.outcome == Outcome::kPassed && !failed_.empty()) {
    failed_.erase({result.unit, result.test, result.occurrence});
  }
}

std::string MissWatch::Conclude(SelectionOutcome& outcome) const {
  std::vector<std::string> missed;
  for (const auto& [unit, test, occurrence] : failed_) {
    if (left_out_[unit]) missed.push_back(Clip(test, 500));
  }
  outcome.failures = std::ssize(failed_);
  std::string note = "observing: no test failed, so selection would have missed nothing";
  if (!failed_.empty()) {
    note = Format("observing: selection would have missed {} of {}{}{}",
                  WithThousands(std::ssize(missed)), Plural(outcome.failures, "failed test"),
                  missed.empty() ? "" : ": ", JoinFirstFew(missed));
  }
  missed.resize(std::min(missed.size(), kMostMissesNamed));
  outcome.missed = std::move(missed);
  return note;
}

}  // namespace assay
