#include "formats/reports/junit_reader.h"

#include "formats/reports/report_reader.h"

namespace assay {

Result<std::vector<SuiteError>> ReadJunit(const Path& path,
                                          const std::function<void(ReportedCase)>& each) {
  return ASSAY_TRY(ReadReport(path, path.filename(), each)).Troubles();
}

}  // namespace assay
