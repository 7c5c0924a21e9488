#include <string>

#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/views/console.h"
#include "cli/views/report_view.h"
#include "formats/json.h"
#include "formats/reports/report_json.h"
#include "formats/reports/report_reader.h"

namespace assay {
namespace {

Result<> PrintReportFile(const std::string& file, bool as_json) {
  const ReportSummary summary = ASSAY_TRY(ReadReport(file, file, nullptr));
  const boost::json::object facts =
      ReportObject(file, Name(summary.format), summary.counts, summary.suite_errors);
  Console::Out().Line(as_json ? JsonText(facts) : DescribeReport(facts));
  for (const std::string& doubt : summary.doubts)
    Console::Err().Line(PrintableLine(Format("{}: warning: {}", file, doubt)));
  return {};
}

Result<ExitCode> PrintReportFiles(const Options& options) {
  ExitCode code = ExitCode::kDone;
  for (const std::string& file : options.files) {
    if (const Result<> printed = PrintReportFile(file, options.json); !printed) {
      Console::Err().Line("assay: " + PrintableLine(printed.error().message));
      code = ExitCode::kRefused;
    }
  }
  return code;
}

}  // namespace

Commands ReportCommands() {
  return {{"report",
           "Count the tests in reports, storing nothing",
           {"build/test-results/*.xml", "results.tap --json"},
           PrintReportFiles,
           {{{"FILE", &Options::files,
              "JUnit XML, go test -json, TAP, TRX, NUnit 3, xUnit.net or CTRF", true}}}}};
}

}  // namespace assay
