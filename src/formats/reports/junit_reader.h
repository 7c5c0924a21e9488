#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "formats/reports/report_tally.h"

namespace assay {

// ReadReport, for an adapter whose framework writes JUnit XML. It returns the failures that belong
// to no test, among them a header that admits a failure which no record shows.
Result<std::vector<SuiteError>> ReadJunit(const Path& path,
                                          const std::function<void(ReportedCase)>& each);

}  // namespace assay
