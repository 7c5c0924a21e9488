#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/registry.h"
#include "features/runs/cli/run_client.h"
#include "features/runs/cli/wording.h"
#include "features/selection/cli/changes.h"
#include "features/selection/history_table.h"
#include "features/selection/rules/replay.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

struct SelectOptions : CommonOptions {
  std::string run;
  std::string file;
  std::string changes_file;
  std::string budget;

  Arguments Declare() override {
    return {{"RUN", &run, "A run's id, or the start of it (the newest)"},
            SuiteFileArgument(),
            NeverEmpty({"--replay CSV", &file,
                        "A table with the columns build, test, seconds and outcome"}),
            {"--changes CSV", &changes_file, "A table with the columns build and path"},
            BudgetArgument(budget)};
  }
};

Result<std::vector<PastBuild>> ReadPastBuilds(const SelectOptions& options) {
  std::vector<PastBuild> builds = ASSAY_TRY(AsInputError(ReadHistoryTable(options.file)));
  if (options.changes_file.empty()) return builds;
  ASSAY_TRY(AsInputError(ReadChangesTable(options.changes_file, builds)));
  if (std::ranges::all_of(builds, [](const PastBuild& build) { return build.paths.empty(); })) {
    Console::Err().Line(
        PrintableLine(Format("{} names no build of {}", options.changes_file, options.file)));
  }
  return builds;
}

json::object RankingObject(const PastBuild& build, const std::vector<UnitIndex>& ranked) {
  json::array tests;
  tests.reserve(ranked.size());
  for (const UnitIndex place : ranked) tests.emplace_back(build.tests[place].id);
  return {{"build", build.name}, {"ranked", std::move(tests)}};
}

json::object CatchObject(const Catch& tally) {
  return {{"all", tally.all}, {"caught", tally.caught}};
}

void PrintScore(const ReplayScore& score, std::int64_t builds, int budget, bool as_json) {
  const Console out = Console::Out();
  if (as_json) {
    PrintJson(json::object{{"builds", builds},
                           {"budgetPercent", PercentValue(budget)},
                           {"failingBuilds", CatchObject(score.builds)},
                           {"failingTests", CatchObject(score.tests)},
                           {"newFailures", CatchObject(score.new_failures)}});
    return;
  }
  out.Line(Format("In {}, {}% of each one's time catches", Plural(builds, "build"), budget / 10.0));
  for (const auto& [tally, noun] : {std::pair(score.builds, "failing build"),
                                    {score.tests, "failing test"},
                                    {score.new_failures, "new failure"}}) {
    out.Line(Format("{:>7.1f}%  {} of {}", tally.percent(), WithThousands(tally.caught),
                    Plural(tally.all, noun)));
  }
}

Result<ExitCode> ReplayHistory(const SelectOptions& options) {
  const int budget = ASSAY_TRY(BudgetFrom(options.budget));
  const std::vector<PastBuild> builds = ASSAY_TRY(ReadPastBuilds(options));
  SelectionReplay replay(budget);
  for (const PastBuild& build : builds) {
    const std::vector<UnitIndex> ranked = replay.Take(build);
    if (options.json) PrintJson(RankingObject(build, ranked));
  }
  PrintScore(replay.score(), std::ssize(builds), budget, options.json);
  return ExitCode::kDone;
}

Result<ExitCode> ListLeftOut(const SelectOptions& options) {
  const auto client = ASSAY_TRY(RunClient::Open(Workspace::Locate(options)));
  if (!client) return Invalid("there are no runs here; to score a history, give --replay FILE");
  const Run run = ASSAY_TRY(client->FindRun(options.run));
  const RunRecord record = ASSAY_TRY(client->WholeRecord(run.id));
  const Console out = Console::Out();
  for (const PlannedUnit& unit : record.plan.units) {
    if (unit.selected) continue;
    out.Line(options.json ? JsonText(ToJson(unit)) : TestLabel(unit.id, unit.occurrence));
  }
  if (!run.partial) Console::Err().Line(Format("{} has left no test out", run.id));
  return ExitCode::kDone;
}

Result<ExitCode> Select(const SelectOptions& options) {
  if (options.file.empty() && (!options.budget.empty() || !options.changes_file.empty())) {
    return Invalid(
        "--budget and --changes go with --replay FILE; to select in a real run, use `assay run "
        "--changed-since REF`");
  }
  if (!options.file.empty() && !options.run.empty())
    return Invalid("give either a run or --replay, not both");
  return options.file.empty() ? ListLeftOut(options) : ReplayHistory(options);
}

}  // namespace

Commands SelectCommands() {
  return {MakeCommand(
      "select", "List the tests that a run left out, or score selection on a history",
      {"unit-7f3a", "--replay history.csv --budget 25% --changes changes.csv"}, Select)};
}

}  // namespace assay
