#include "platform/archive.h"

#include <algorithm>

#include "base/text.h"
#include "platform/abandoned_runs.h"

namespace assay {
namespace {

std::vector<bool> UnitsToRerun(const RunRecord& record, bool failed_only) {
  const Run& run = record.run;
  std::vector<bool> wanted;
  wanted.reserve(record.plan.units.size());
  for (const PlannedUnit& unit : record.plan.units) wanted.push_back(unit.selected);
  // Nothing shows which fixed shards of a run that was cut short had reported in full.
  if (!failed_only || (run.dispatch == Dispatch::kStatic && !run.stopped_because.empty()))
    return wanted;

  // A unit that has no result stays wanted.
  const std::vector<TestRecord> tests = TestsOf(record);
  for (const TestRecord& test : tests) wanted[test.unit] = false;
  for (const TestRecord& test : tests) {
    const Status status = test.standing.status();
    if (status == Status::kFailed || status == Status::kMissing ||
        (test.standing.flaky() && run.suite.fail_on_flaky)) {
      wanted[test.unit] = true;
    }
  }
  return wanted;
}

}  // namespace

Result<std::vector<Run>> ListRuns(DataFolder& data, const RunFilter& filter) {
  std::vector<Run> runs = ASSAY_TRY(data.store->ListRuns(filter));
  for (Run& run : runs) run = ASSAY_TRY(AsItStands(data, run));
  return runs;
}

Result<Run> FindRun(DataFolder& data, const std::string& reference) {
  if (auto exact = data.store->GetRun(reference)) return AsItStands(data, std::move(*exact));
  const std::vector<Run> runs =
      ASSAY_TRY(ListRuns(data, {.id_prefix = reference, .limit = reference.empty() ? 1 : 5}));
  if (runs.size() == 1) return runs.front();
  if (reference.empty()) return Fail(ErrorCode::kNotFound, "there are no runs yet");
  if (runs.empty()) {
    return Fail(ErrorCode::kNotFound, "there is no run '{}'; `assay runs list` shows them",
                reference);
  }
  std::vector<std::string> ids(runs.size());
  std::ranges::transform(runs, ids.begin(), &Run::id);
  return Invalid("'{}' is the start of several runs, such as {}", reference, Join(ids, ", "));
}

Result<RunRecord> LoadRecord(DataFolder& data, const std::string& run_id) {
  RunRecord record;
  Store& store = *data.store;
  // Asked first: a run that had no owner before the snapshot cannot change after it.
  const bool had_owner = data.locks.HasOwner(run_id);
  ASSAY_TRY(store.Snapshot([&]() -> Result<> {
    record.run = ASSAY_TRY(store.GetRun(run_id));
    if (!had_owner) record.run = ASSAY_TRY(AsItStands(data, record.run));
    record.plan.dispatch = record.run.dispatch;
    record.plan.units = ASSAY_TRY(store.GetUnits(run_id));
    record.attempts = ASSAY_TRY(store.GetAttempts(run_id));
    record.results = ASSAY_TRY(store.GetResults(run_id));
    record.setbacks = ASSAY_TRY(store.GetSetbacks(run_id));
    return {};
  }));
  return record;
}

Result<Submission> PlanRerun(const RunRecord& record, bool failed_only) {
  const Run& run = record.run;
  if (!run.verdict) return Invalid("run {} has not ended; wait for it or cancel it", run.id);
  Submission submission{.suite = run.suite,
                        .folder = run.folder,
                        .tenant = run.tenant,
                        .urgency = run.urgency,
                        .rerun_of = run.id};
  if (!failed_only && !run.partial) return submission;
  if (!run.listed() || (failed_only && !run.errors.empty())) {
    return Invalid(
        "run {} {}, so its failed tests are not all that is wrong; run the whole suite again",
        run.id, run.errors.empty() ? "never listed its tests" : "has a suite error");
  }

  const std::vector<bool> wanted = UnitsToRerun(record, failed_only);
  std::vector<UnitKey>& selection = submission.selection.emplace();
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const PlannedUnit& unit = record.plan.units[index];
    if (wanted[index]) selection.push_back({.id = unit.id, .occurrence = unit.occurrence});
  }
  if (selection.empty() || (failed_only && run.verdict == Verdict::kPassed)) {
    return Invalid("run {} has no failed or missing test to run again", run.id);
  }
  return submission;
}

}  // namespace assay
