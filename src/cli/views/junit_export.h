#pragma once

#include "cli/backends/backend.h"
#include "formats/junit_writer.h"
#include "results/run_record.h"

namespace assay {

// One <testsuite>, with a case for each test's final status. Missing tests and suite errors are
// errors, and a run that did not pass always has a case that shows it.
Result<> ExportJunit(const RunRecord& record, Backend& backend, JunitWriter& writer);

}  // namespace assay
