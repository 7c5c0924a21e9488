#include <thread>

#include "base/text.h"
#include "cli/origin.h"
#include "cli/table_output.h"
#include "engine/rerun.h"
#include "features/exports/cli/run_export.h"
#include "features/registry.h"
#include "features/runs/cli/explanation_view.h"
#include "features/runs/cli/run_client.h"
#include "features/runs/cli/run_output.h"
#include "features/runs/cli/summary.h"
#include "features/runs/cli/wording.h"
#include "features/runs/rules/views.h"
#include "features/submission/cli/embedded_run.h"
#include "features/submission/cli/remote_run.h"
#include "features/submission/cli/submissions.h"
#include "schema/json.h"

namespace assay {
namespace {

struct ShowOptions : NamedRunOptions {
  bool all_tests = false;

  Arguments Declare() override {
    return Concat({NamedRunOptions::Declare(),
                   {{"--tests", &all_tests, "Print every test's final status instead"}}});
  }
};

struct ExportOptions : NamedRunOptions {
  ExportFiles files;

  Arguments Declare() override { return Concat({NamedRunOptions::Declare(), files.Declare()}); }
};

struct RerunOptions : RunOptions {
  std::string run;
  bool failed_only = false;

  Arguments Declare() override {
    return Concat(
        {{{"RUN", &run, "A run's id, or the start of it (the newest)"},
          SuiteFileArgument(),
          {"--failed", &failed_only, "Only its failed and missing tests, as a partial run"}},
         overrides.Declare("shards"),
         ReportArguments()});
  }
};

struct ListOptions : CommonOptions {
  RunFilter filter;
  std::optional<std::int64_t> limit;
  std::optional<std::int64_t> pull_request;
  std::string verdict;
  std::string urgency;
  std::vector<std::string> labels;

  Arguments Declare() override {
    Arguments arguments = {
        SuiteFileArgument(),
        TenantArgument(),
        {"--limit N", WholeNumber{.value = &limit, .least = 1}, "At most so many (all)"},
        {"--verdict passed|failed|incomplete|empty|cancelled", &verdict, "Only with this verdict"},
        {"--unfinished", &filter.unfinished_only, "Only with no verdict yet"},
        {"--urgency premerge|release|nightly", &urgency, "Only of this urgency"},
        {"--repository NAME", &repository, "Only this repository's"},
        {"--pull-request N", WholeNumber{.value = &pull_request, .least = 1},
         "Only this pull request's"},
        {"--label NAME=VALUE", &labels, "Only with this label; it may be repeated"}};
    for (const RunColumn& column : kRunColumns)
      arguments.push_back(
          {FlagFor(column.key) + " TEXT", &(filter.*column.wanted), std::string(column.help)});
    return arguments;
  }
};

Result<RunFilter> FilterFrom(const ListOptions& options) {
  RunFilter filter = options.filter;
  filter.tenant = options.tenant;
  filter.pull_request = options.pull_request.value_or(0);
  filter.limit = options.limit.value_or(-1);
  if (!filter.suite.empty() || !options.repository.empty()) {
    if (std::string repository = RepositoryFrom(options); !repository.empty())
      filter.repository = std::move(repository);
  }
  filter.verdict = ASSAY_TRY(ChoiceOf<Verdict>("--verdict", options.verdict));
  filter.urgency = ASSAY_TRY(ChoiceOf<Urgency>("--urgency", options.urgency));
  filter.subject = ASSAY_TRY(SubjectFrom(filter.subject));
  filter.labels = ASSAY_TRY(LabelsFrom(options.labels));
  return filter;
}

std::string_view Qualifier(const Run& run) {
  if (!run.imported_from.empty()) return " (imported)";
  return run.partial ? " (partial)" : "";
}

Result<ExitCode> List(const ListOptions& options) {
  const Workspace workspace = Workspace::Locate(options);
  const RunFilter filter = ASSAY_TRY(FilterFrom(options));
  std::vector<Run> runs;
  if (const auto client = ASSAY_TRY(RunClient::Open(workspace)))
    runs = ASSAY_TRY(client->ListRuns(filter));
  if (runs.empty())
    Console::Err().Line(Printable(
        "no runs in " + (workspace.server.empty() ? workspace.data.string() : workspace.server)));

  std::size_t width = 0;
  for (const Run& run : runs) width = std::max(width, run.id.size());
  const Console out = Console::Out();
  const TimePoint now = SystemClock().Now();
  for (const Run& run : runs) {
    out.Line(options.json ? JsonText(ToJson(run))
                          : Format("{:<{}}  {:<10}  {}  {:>7}  {}{}", run.id, width, StateOf(run),
                                   FormatTime(run.submitted),
                                   FormatDuration(run.ended.value_or(now) - run.submitted),
                                   DescribeCounts(run), Qualifier(run)));
  }
  return ExitCode::kDone;
}

// The command for one that acts on the run that the options name.
template <typename T, auto Act>
Result<ExitCode> OnRun(const T& options) {
  const Workspace workspace = Workspace::Locate(options);
  const auto client = ASSAY_TRY(RunClient::Open(workspace));
  if (!client)
    return Invalid("there are no runs in {}; -f or ASSAY_DATA can name another place",
                   workspace.data.string());
  const auto outcome = Act(*client, ASSAY_TRY(client->FindRun(options.run)), options);
  if constexpr (std::is_same_v<decltype(outcome), const Result<ExitCode>>) {
    return outcome;
  } else {
    ASSAY_TRY(outcome);
    return ExitCode::kDone;
  }
}

Result<> Show(RunClient& client, const Run& run, const ShowOptions& options) {
  const Console out = Console::Out();
  if (options.json && !options.all_tests) {
    PrintJson(ToJson(run));
    return {};
  }
  const RunRecord record = ASSAY_TRY(client.WholeRecord(run.id));
  if (!options.all_tests) {
    out.Line(Format("{}: {}", run.id, PrintableLine(run.suite.command.Text())));
    PrintSummary(out, record, client, SystemClock().Now());
    return {};
  }
  for (const TestRecord& test : TestsOf(record)) {
    out.Line(options.json ? JsonText(ToJson(SummaryOf(record.run, test)))
                          : Format("{:<7} {}",
                                   test.standing.flaky() ? "flaky" : StatusWord(record.run, test),
                                   TestLabel(test.test, test.occurrence)));
  }
  return {};
}

Result<> ExplainRun(RunClient& client, const Run& run, const NamedRunOptions& options) {
  const RunRecord record = ASSAY_TRY(client.WholeRecord(run.id));
  const Explanation explanation = Explain(record, SystemClock().Now());
  if (options.json) {
    PrintJson(ToJson(explanation));
  } else {
    PrintExplanation(Console::Out(), record.run, explanation);
  }
  return {};
}

Result<> Export(RunClient& client, const Run& run, const ExportOptions& options) {
  if (!run.verdict) return Invalid("run {} has not ended; wait for it or cancel it", run.id);
  const RunRecord record = ASSAY_TRY(client.WholeRecord(run.id));
  const auto exports = ASSAY_TRY(CreateExports(options.files));
  if (exports.empty())
    return Invalid("name a file to write, with --junit, --ctrf, --csv or --html");
  for (const auto& one : exports) {
    ASSAY_TRY(one->Add(record, client));
    ASSAY_TRY(one->Finish());
  }
  return {};
}

Result<> Cancel(RunClient& client, Run run, const NamedRunOptions& options) {
  if (run.on_server && options.run.empty())
    return Invalid("name the run to cancel, since the newest on a server may be anyone's");
  if (!run.verdict) ASSAY_TRY(client.Cancel(run.id));
  const SteadyClock clock;
  for (const TimePoint end = clock.Now() + kLeaseLength; !run.verdict && clock.Now() < end;) {
    std::this_thread::sleep_for(50ms);
    run = ASSAY_TRY(client.GetRun(run.id));
  }
  if (!run.verdict)
    return Fail(ErrorCode::kUnavailable,
                "whatever runs {} has not answered; it will cancel when it does", run.id);
  if (run.verdict != Verdict::kCancelled)
    return Invalid("run {} has already ended: {}", run.id, StateOf(run));
  Console::Out().Line(options.json ? JsonText(ToJson(run)) : run.id + " cancelled");
  return {};
}

Result<ExitCode> Rerun(RunClient& client, const Run& run, const RerunOptions& options) {
  const Workspace workspace = Workspace::Locate(options);
  if (!workspace.server.empty())
    return RerunRemotely(workspace, run.id, options.failed_only, options);
  if (run.on_server)
    return Invalid("run {} was submitted to a server; set ASSAY_SERVER to run it again", run.id);
  Submission submission =
      ASSAY_TRY(PlanRerun(ASSAY_TRY(client.WholeRecord(run.id)), options.failed_only));
  if (options.overrides.given.contains("shards")) {
    if (const Result<> may = CheckMayReshard(run, submission); !may)
      return Invalid("--{}", may.error().message);
  }
  ASSAY_TRY(options.overrides.ApplyTo(submission.suite));
  // It runs the folder as it is now.
  const Origin now =
      CompleteOrigin({.repository = run.origin.repository}, CurrentEnvironment(), run.folder);
  if (IsCommitId(now.commit) && now.commit != run.origin.commit) submission.origin = now;
  return RunEmbedded(workspace, {std::move(submission)}, options);
}

}  // namespace

Commands RunCommands() {
  return {
      {"runs",
       "Look at, cancel or repeat stored runs",
       {"list", "show pytest-7f3a", "rerun --failed"}},
      MakeCommand("runs list", "List runs, newest first",
                  {"--suite unit --limit 5", "--branch main --verdict failed"}, List),
      MakeCommand("runs show", "Print a run's summary", {"pytest-7f3a --tests"},
                  OnRun<ShowOptions, Show>),
      MakeCommand("runs events", "Print a run's result events as JSON lines",
                  {"pytest-7f3a --follow"}, OnRun<FollowOptions, PrintEvents>),
      MakeCommand("runs logs", "Print the output of a run's shards, or of a failed test",
                  {"pytest-7f3a --test tests/test_cart.py::test_total"},
                  OnRun<LogOptions, PrintLogs>),
      MakeCommand("runs artifacts", "List or save the files that a run kept",
                  {"pytest-7f3a --save screenshots"}, OnRun<ArtifactOptions, PrintArtifacts>),
      MakeCommand("runs export", "Write a run's results as JUnit XML, CTRF, CSV or HTML",
                  {"pytest-7f3a --csv results.csv"}, OnRun<ExportOptions, Export>),
      MakeCommand("runs explain", "Say where a run's time went", {"pytest-7f3a"},
                  OnRun<NamedRunOptions, ExplainRun>),
      MakeCommand("runs cancel", "Cancel a run", {"pytest-7f3a"}, OnRun<NamedRunOptions, Cancel>),
      MakeCommand("runs rerun", "Run a run's suite again, on the same code or in the same folder",
                  {"pytest-7f3a --failed"}, OnRun<RerunOptions, Rerun>)};
}

}  // namespace assay
