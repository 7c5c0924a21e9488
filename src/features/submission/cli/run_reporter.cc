#include "features/submission/cli/run_reporter.h"

#include "cli/table_output.h"
#include "features/exports/cli/actions_export.h"
#include "features/runs/cli/summary.h"
#include "schema/json.h"

namespace assay {

Result<RunReporter::Files> RunReporter::CreateFiles(const RunOptions& options) {
  Files files;
  files.events = ASSAY_TRY(CreateIfNamed(options.events_file));
  files.exports = ASSAY_TRY(CreateExports(options.exports));
  if (auto actions = options.quiet ? nullptr : MakeActionsExport(options))
    files.exports.push_back(std::move(actions));
  return files;
}

RunReporter::RunReporter(RunClient& client, Files files, const RunOptions& options)
    : client_(client),
      files_(std::move(files)),
      json_(options.json),
      quiet_(options.quiet),
      silent_(options.silent) {}

void RunReporter::Observe(const Run& run, const RunChanges& changes) {
  if (files_.events) {
    for (const TestResult& result : changes.results)
      files_.events->Write(ResultEventJson(run.id, result) + "\n");
    // A failure is kept, and Update meets it.
    static_cast<void>(files_.events->Flush());
  }
  if (!silent_) progress_.Observe(run, changes);
  if (run.verdict) ended_.push_back(run.id);
}

Result<> RunReporter::Update(const std::vector<const Run*>& live) {
  if (files_.events) ASSAY_TRY(files_.events->Flush());
  for (; !ended_.empty(); ended_.erase(ended_.begin())) ASSAY_TRY(ReportEnded(ended_.front()));
  if (!silent_) progress_.Update(live, clock_.Now());
  return {};
}

Result<> RunReporter::ReportEnded(const std::string& run_id) {
  const RunRecord record = ASSAY_TRY(client_.WholeRecord(run_id));
  worst_ = Worse(worst_, ExitCodeOf(record.run.verdict.value_or(Verdict::kIncomplete)));
  for (const auto& one : files_.exports) ASSAY_TRY(one->Add(record, client_));
  progress_.Clear();
  if (quiet_) return {};
  PrintSummary(json_ ? Console::Err() : Console::Out(), record, client_, clock_.Now());
  if (json_) PrintJson(ToJson(record.run));
  static_cast<void>(Console::Out().Flush());
  return {};
}

Result<ExitCode> RunReporter::Finish() {
  for (const auto& one : files_.exports) ASSAY_TRY(one->Finish());
  return worst_;
}

}  // namespace assay
