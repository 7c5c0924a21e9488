#pragma once

#include <string>
#include <vector>

#include "model/submission.h"
#include "results/run_record.h"
#include "store/store.h"

// Questions about stored runs. None of them writes.
namespace assay {

// As of one moment. The plan and the setbacks come only `with_plan`, and with the last results.
Result<RunRecord> LoadRecord(Store& store, const std::string& run_id, ResultRange range = {},
                             bool with_plan = true);

// The same suite on the same code again, or only its failed and missing tests.
Result<Submission> PlanRerun(const RunRecord& record, bool failed_only);
// Whether `rerun` may have another number of shards than `run` had.
Result<> CheckMayReshard(const Run& run, const Submission& rerun);

}  // namespace assay
