#include "cli/run_reporter.h"

#include "cli/views/junit_export.h"
#include "cli/views/summary.h"
#include "formats/run_json.h"

namespace assay {
namespace {

Result<std::optional<OutputFile>> CreateIfNamed(const Path& path) {
  if (path.empty()) return std::nullopt;
  // If the folder cannot be made, opening the file says why.
  if (path.has_parent_path()) static_cast<void>(MakeFolder(path.parent_path()));
  auto file = OutputFile::Create(path);
  if (!file) return Invalid("{}", file.error().message);
  return std::move(*file);
}

}  // namespace

Result<RunReporter::Files> RunReporter::CreateFiles(const Options& options) {
  Files files;
  files.events = ASSAY_TRY(CreateIfNamed(options.events_file));
  files.junit = ASSAY_TRY(CreateIfNamed(options.junit_file));
  return files;
}

RunReporter::RunReporter(Backend& backend, Files files, const Options& options)
    : backend_(backend), files_(std::move(files)), json_(options.json), quiet_(options.quiet) {
  if (files_.junit)
    junit_.emplace([&file = *files_.junit](std::string_view text) { file.Write(text); });
}

void RunReporter::Observe(const Run& run, const RunChanges& changes) {
  if (files_.events) {
    for (const TestResult& result : changes.results)
      files_.events->Write(ResultEventJson(run.id, result) + "\n");
    // A failure is kept, and Update meets it.
    static_cast<void>(files_.events->Flush());
  }
  progress_.Observe(run, changes);
  if (run.verdict) ended_.push_back(run.id);
}

Result<> RunReporter::Update(const std::vector<const Run*>& live) {
  if (files_.events) ASSAY_TRY(files_.events->Flush());
  for (; !ended_.empty(); ended_.erase(ended_.begin())) ASSAY_TRY(ReportEnded(ended_.front()));
  progress_.Update(live, clock_.Now());
  return {};
}

Result<> RunReporter::ReportEnded(const std::string& run_id) {
  const RunRecord record = ASSAY_TRY(backend_.WholeRecord(run_id));
  worst_ = Worse(worst_, ExitCodeOf(record.run.verdict.value_or(Verdict::kIncomplete)));
  if (junit_) ASSAY_TRY(ExportJunit(record, backend_, *junit_));
  progress_.Clear();
  if (quiet_) return {};
  PrintSummary(json_ ? Console::Err() : Console::Out(), record, backend_, clock_.Now());
  if (json_) Console::Out().Line(RunJson(record.run));
  static_cast<void>(Console::Out().Flush());
  return {};
}

Result<ExitCode> RunReporter::Finish() {
  if (junit_ && files_.junit) {
    junit_->End();
    ASSAY_TRY(files_.junit->Flush());
  }
  return worst_;
}

}  // namespace assay
