#pragma once

#include <string>

#include "model/run.h"

// The JSON that users' programs read. Keys may be added, and never changed or removed.
namespace assay {

std::string RunJson(const Run& run);
std::string ResultEventJson(const std::string& run_id, const TestResult& result);

// While a run is going, a test with no result yet is not missing.
Counts CountsSoFar(const Run& run);

}  // namespace assay
