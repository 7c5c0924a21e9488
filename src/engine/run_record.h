#pragma once

#include <string>
#include <vector>

#include "engine/status.h"
#include "model/run.h"

namespace assay {

// One test and its final status. It points into the RunRecord that it was made from.
struct TestRecord {
  std::string_view test;
  int occurrence = 1;
  UnitIndex unit = 0;
  AttemptSummary standing;
  std::vector<const TestResult*> attempts;
  std::string_view why_missing;
};

// The quarantine that covered its last failure, if one did.
std::string WaiverOf(const TestRecord& test);

// Whether it has failed, though reuse shows that no change to the source tree reaches it.
bool RanNoChangedCode(const TestRecord& test);

// Every test of a run, in the order of the plan.
std::vector<TestRecord> TestsOf(const RunRecord& record);

}  // namespace assay
