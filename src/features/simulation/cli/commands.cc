#include "base/text.h"
#include "cli/table_output.h"
#include "features/registry.h"
#include "features/runs/cli/run_client.h"
#include "features/simulation/cli/view.h"
#include "features/simulation/rules/arrivals.h"
#include "features/simulation/scenario_file.h"
#include "schema/json.h"

namespace assay {
namespace {

struct SimulateOptions : CommonOptions {
  std::string file;
  std::optional<std::int64_t> seeds;
  std::string window;
  std::string html_file;

  Arguments Declare() override {
    return {
        {"SCENARIO", &file, "Clusters, loads and variants, in YAML", true},
        {"--seeds N", WholeNumber{.value = &seeds, .least = 1, .most = kMaxSeeds},
         "How many times to play each variant (the scenario's, or else 20)"},
        {"--history DURATION", &window, "Play the stored runs of so long ago until now instead"},
        {"--html FILE", &html_file, "Also write a page with plots"},
        TenantArgument(),
        SuiteFileArgument()};
  }
};

Result<Replay> ReadHistory(const SimulateOptions& options) {
  constexpr std::int64_t kRunsAtATime = 500;
  const Result<Duration> window = ParseDuration(options.window);
  if (!window) return Invalid("--history: {}", window.error().message);
  const TimePoint since = SystemClock().Now() - *window;
  const auto client = ASSAY_TRY(RunClient::Open(Workspace::Locate(options)));
  const auto is_older = [&](const Run& run) { return run.submitted < since; };
  std::vector<Run> runs;
  // A backend lists only from the newest, so ask for more until all at the end are too old.
  for (RunFilter filter{.tenant = options.tenant, .limit = kRunsAtATime}; client;
       filter.limit *= 2) {
    runs = ASSAY_TRY(client->ListRuns(filter));
    if (std::ssize(runs) < filter.limit ||
        std::all_of(runs.end() - kRunsAtATime, runs.end(), is_older))
      break;
  }
  std::erase_if(runs, is_older);
  return ReplayOf(runs);
}

Result<ExitCode> Simulate(const SimulateOptions& options) {
  const std::string text = ASSAY_TRY(AsInputError(ReadFile(options.file, kMaxConfigBytes)));
  std::optional<Replay> replay;
  if (!options.window.empty()) replay = ASSAY_TRY(ReadHistory(options));
  Scenario scenario = ASSAY_TRY(ParseScenario(text, options.file, std::move(replay)));
  scenario.seeds = static_cast<int>(options.seeds.value_or(scenario.seeds));
  const std::vector<VariantOutcome> outcomes = ASSAY_TRY(Compare(scenario));
  if (options.json) {
    PrintJson(ComparisonObject(outcomes));
  } else {
    PrintComparison(outcomes);
  }
  if (!options.html_file.empty())
    ASSAY_TRY(
        WriteFile(options.html_file, ComparisonPage(Path(options.file).filename(), outcomes)));
  return ExitCode::kDone;
}

}  // namespace

Commands SimulateCommands() {
  return {MakeCommand(
      "simulate", "Play out a load on a virtual clock, and compare ways of meeting it",
      {"release-morning.yaml --html curve.html", "cluster.yaml --history 7d"}, Simulate)};
}

}  // namespace assay
