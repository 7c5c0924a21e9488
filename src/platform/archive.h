#pragma once

#include <string>
#include <vector>

#include "platform/platform.h"
#include "results/run_record.h"
#include "store/data_folder.h"

// Questions about stored runs. None of them writes.
namespace assay {

Result<std::vector<Run>> ListRuns(DataFolder& data, const RunFilter& filter);

// `reference` is a run's id, the start of only one, or empty for the newest.
Result<Run> FindRun(DataFolder& data, const std::string& reference);

Result<RunRecord> LoadRecord(DataFolder& data, const std::string& run_id);

// The same suite in the same folder again, or only its failed and missing tests.
Result<Submission> PlanRerun(const RunRecord& record, bool failed_only);

}  // namespace assay
