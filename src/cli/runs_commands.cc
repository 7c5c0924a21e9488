#include <boost/json/serialize.hpp>
#include <thread>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/embedded_run.h"
#include "cli/explanation_view.h"
#include "cli/summary.h"
#include "cli/wording.h"
#include "formats/run_json.h"
#include "platform/archive.h"

namespace assay {
namespace {

namespace json = boost::json;

struct NamedRun {
  Workspace workspace;
  DataFolder data;
  Run run;

  Result<RunRecord> Record() { return LoadRecord(data, run.id); }
};

Result<NamedRun> OpenNamedRun(const Options& options) {
  const Workspace workspace = ASSAY_TRY(Workspace::Locate(options));
  if (!DataFolder::ExistsAt(workspace.data)) {
    return Invalid("there are no runs in {}; -f or ASSAY_DATA can name another place",
                   workspace.data.string());
  }
  DataFolder data = ASSAY_TRY(workspace.OpenData());
  Run run = ASSAY_TRY(FindRun(data, options.run));
  return NamedRun{.workspace = workspace, .data = std::move(data), .run = std::move(run)};
}

void PrintTests(const RunRecord& record, bool as_json) {
  const Console out = Console::Out();
  for (const TestRecord& test : TestsOf(record)) {
    const Status status = test.standing.status();
    const std::string_view word =
        status == Status::kMissing && !record.run.verdict ? "pending" : Name(status);
    if (!as_json) {
      out.Line(Format("{:<8}{}", test.standing.flaky() ? "flaky" : word,
                      TestLabel(test.test, test.occurrence)));
      continue;
    }
    json::object object = {{"test", test.test}, {"status", word}, {"flaky", test.standing.flaky()}};
    if (test.occurrence > 1) object["occurrence"] = test.occurrence;
    if (word == "missing") object["reason"] = test.why_missing;
    out.Line(ValidUtf8(json::serialize(object)));
  }
}

void PrintOutput(const Options& options, std::string_view heading, json::object about,
                 std::string_view output) {
  const Console out = Console::Out();
  if (options.json) {
    about["output"] = output;
    out.Line(ValidUtf8(json::serialize(about)));
    return;
  }
  out.Line(out.Paint(Style::kBold, Format("--- {} ---", heading)));
  out.Block(output, 0);
}

Result<> PrintTestOutput(const Options& options, NamedRun& named) {
  const std::vector<TestResult> results = ASSAY_TRY(named.data.store->GetResults(named.run.id));
  bool found = false;
  for (const TestResult& result : results) {
    if (result.test != options.test || !result.cause) continue;
    found = true;
    const std::string output =
        ASSAY_TRY(named.data.store->GetOutput(named.run.id, result.sequence));
    PrintOutput(options,
                Format("{}, attempt {}", TestLabel(result.test, result.occurrence), result.attempt),
                {{"test", result.test}, {"attempt", result.attempt}, {"message", result.message}},
                output.empty() ? result.message : output);
  }
  if (found) return {};
  return Invalid("run {} has no failure of a test '{}'; only failed tests keep their own output",
                 named.run.id, options.test);
}

Result<> PrintShardOutput(const Options& options, NamedRun& named) {
  if (options.shard && (*options.shard < 0 || *options.shard >= named.run.shards)) {
    return Invalid("--shard: run {} has shards 0 to {}", named.run.id, named.run.shards - 1);
  }
  const std::vector<ShardAttempt> attempts = ASSAY_TRY(named.data.store->GetAttempts(named.run.id));
  for (const ShardAttempt& attempt : attempts) {
    if (options.shard.value_or(attempt.shard) != attempt.shard) continue;
    const std::string output =
        ASSAY_TRY(named.data.blobs->Read(ShardLogKey(named.run.id, attempt.number)));
    PrintOutput(options, Format("shard {}, try {}", attempt.shard, attempt.shard_try),
                {{"shardIndex", attempt.shard}, {"try", attempt.shard_try}}, output);
  }
  return {};
}

}  // namespace

Result<ExitCode> ListCommand(const Options& options) {
  const Workspace workspace = ASSAY_TRY(Workspace::Locate(options));
  std::vector<Run> runs;
  if (DataFolder::ExistsAt(workspace.data)) {
    DataFolder data = ASSAY_TRY(workspace.OpenData());
    runs = ASSAY_TRY(
        ListRuns(data, {.suite = options.suite, .limit = options.limit > 0 ? options.limit : -1}));
  }
  if (runs.empty()) Console::Err().Line(Printable("no runs in " + workspace.data.string()));
  std::size_t width = 0;
  for (const Run& run : runs) width = std::max(width, run.id.size());
  const Console out = Console::Out();
  const TimePoint now = SystemClock().Now();
  for (const Run& run : runs) {
    out.Line(options.json ? RunJson(run)
                          : Format("{:<{}}  {:<10}  {}  {:>7}  {}{}", run.id, width, StateOf(run),
                                   FormatTime(run.submitted),
                                   FormatDuration(run.ended.value_or(now) - run.submitted),
                                   DescribeCounts(run), run.partial ? " (partial)" : ""));
  }
  return ExitCode::kDone;
}

Result<ExitCode> ShowCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  if (options.json && !options.all_tests) {
    Console::Out().Line(RunJson(named.run));
    return ExitCode::kDone;
  }
  const RunRecord record = ASSAY_TRY(named.Record());
  if (options.all_tests) {
    PrintTests(record, options.json);
  } else {
    Console::Out().Line(
        Format("{}: {}", record.run.id, PrintableLine(record.run.suite.command.Text())));
    PrintSummary(Console::Out(), record, SystemClock().Now());
  }
  return ExitCode::kDone;
}

Result<ExitCode> EventsCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  const RunRecord record = ASSAY_TRY(named.Record());
  const Console out = Console::Out();
  for (const TestResult& result : record.results) out.Line(ResultEventJson(record.run.id, result));
  return ExitCode::kDone;
}

Result<ExitCode> LogsCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  ASSAY_TRY(named.data.store->Snapshot([&] {
    return options.test.empty() ? PrintShardOutput(options, named)
                                : PrintTestOutput(options, named);
  }));
  return ExitCode::kDone;
}

Result<ExitCode> ExplainCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  const RunRecord record = ASSAY_TRY(named.Record());
  const Explanation explanation = Explain(record, SystemClock().Now());
  if (options.json) {
    Console::Out().Line(ExplanationJson(record.run, explanation));
  } else {
    PrintExplanation(Console::Out(), record.run, explanation);
  }
  return ExitCode::kDone;
}

Result<ExitCode> CancelCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  Run& run = named.run;
  if (!run.verdict) ASSAY_TRY(named.data.store->RequestCancel(run.id));
  const SystemClock clock;
  for (const TimePoint end = clock.Now() + kLeaseLength; !run.verdict && clock.Now() < end;) {
    std::this_thread::sleep_for(50ms);
    run = ASSAY_TRY(FindRun(named.data, run.id));
  }
  if (!run.verdict) {
    return Fail(ErrorCode::kUnavailable,
                "the command that runs {} has not answered; it will cancel when it does", run.id);
  }
  if (run.verdict != Verdict::kCancelled)
    return Invalid("run {} has already ended: {}", run.id, StateOf(run));
  Console::Out().Line(options.json ? RunJson(run) : run.id + " cancelled");
  return ExitCode::kDone;
}

Result<ExitCode> RerunCommand(const Options& options) {
  NamedRun named = ASSAY_TRY(OpenNamedRun(options));
  Submission submission = ASSAY_TRY(PlanRerun(ASSAY_TRY(named.Record()), options.failed_only));
  if (submission.selection && named.run.dispatch == Dispatch::kStatic &&
      options.overrides.contains("shards")) {
    return Invalid(
        "--shards: the command splits its own tests, so a partial run needs the same number of "
        "shards");
  }
  return RunEmbedded(named.workspace, {std::move(submission)}, options);
}

}  // namespace assay
