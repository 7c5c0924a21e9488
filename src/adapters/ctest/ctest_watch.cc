#include "adapters/ctest/ctest_watch.h"

#include <map>

#include "adapters/ctest/ctest_lines.h"
#include "adapters/native/attempt.h"

namespace assay {

Result<int> WatchCtest(NativeSession& session, const CtestOptions& options) {
  std::vector<std::string> arguments = session.invocation().arguments;
  // Otherwise it would print no results.
  std::erase_if(arguments,
                [](const std::string& word) { return word == "-Q" || word == "--quiet"; });
  if (options.is_script && !options.verbose) arguments.emplace_back("--verbose");
  session.link().Note(Format("CTest ran once and with no retry, because {}", options.unsteerable));

  int code = 0;
  const auto work = [&](client::Worker& worker) -> Result<> {
    std::map<std::string, int> occurrences;
    bool failed = false;
    TestAttempt attempt(session, worker);
    client::ChildSpec spec = session.invocation().With(arguments);
    if (!options.quiet) spec.output.on_bytes = client::PrintOutput;
    spec.output.on_line = [&](std::string_view line) {
      const auto read = ReadCtestResultLine(line);
      if (!read) return;
      const Outcome outcome = read->outcome();
      failed |= outcome == Outcome::kFailed;
      worker.ObserveFinal(0, {.test = read->name,
                              .occurrence = ++occurrences[read->name],
                              .outcome = outcome,
                              .duration = FromSeconds(read->seconds),
                              .message = outcome == Outcome::kPassed ? "" : read->status});
    };
    const ExitStatus status = ASSAY_TRY(attempt.Run(std::move(spec)));
    code = client::ShellCode(status);
    ASSAY_TRY(attempt.KeepCoverage());
    if (occurrences.empty()) {
      worker.CompleteEmpty(0);
    } else {
      worker.Complete(0);
    }
    // A script has codes of its own.
    const int failure_code = options.is_script ? status.code : kCtestTestsFailed;
    return attempt.Exit({.status = status, .failure_code = failed ? failure_code : 0}, {});
  };
  ASSAY_TRY(session.Run({.units = {{.id = "ctest", .select = {"--output-on-failure"}}},
                         .reproduce = session.Reproduce(session.invocation().arguments),
                         .reuse = client::ReuseTerms{.never = options.unsteerable}},
                        work));
  return session.Close(kCtestTestsFailed,
                       [&](const FinalResults& results) { return results.passed ? 0 : code; });
}

}  // namespace assay
