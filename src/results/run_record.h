#pragma once

#include <string>
#include <vector>

#include "model/run.h"
#include "results/status.h"

namespace assay {

// All that is stored about a run, except the output of its tests.
struct RunRecord {
  Run run;
  Plan plan;
  std::vector<ShardAttempt> attempts;  // By number, from 1.
  std::vector<TestResult> results;
  std::vector<Setback> setbacks;
};

// One test and its final status. It points into the RunRecord that it was made from.
struct TestRecord {
  std::string_view test;
  int occurrence = 1;
  UnitIndex unit = 0;
  Standing standing;
  std::vector<const TestResult*> attempts;
  std::string_view why_missing;
};

// Every test of a run, in the order of the plan.
std::vector<TestRecord> TestsOf(const RunRecord& record);

}  // namespace assay
