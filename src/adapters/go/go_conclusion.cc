#include "adapters/go/go_conclusion.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

using GoRecords = std::span<const GoProcessRecord>;

// For tests that have their results already.
class SilentGoListener final : public GoTranscript::Listener {
 public:
  void OnPrologue(std::string_view /*framed*/) override {}
  void OnWatch(std::optional<client::Position> position) override {
    if (on_watch) on_watch(position);
  }
  void OnResult(client::Position /*position*/, Observation result,
                std::string /*framed*/) override {
    AppendClipped(failures, result.output, kMaxTestOutputBytes);
  }
  void OnError(std::string /*message*/, std::string /*output*/) override {}

  GoWatchHandler on_watch;
  std::string failures;
};

// The last process that passed with all of `tests`.
const GoProcessRecord* CleanRunOf(GoRecords records, const GoTestSet& tests) {
  for (const GoProcessRecord& record : std::views::reverse(records)) {
    if (record.status.Is(0) && record.summed_up && std::ranges::includes(record.finished, tests))
      return &record;
  }
  return nullptr;
}

// The last process that failed outside its tests, unless a later one has run them cleanly.
const GoProcessRecord* StandingTrouble(GoRecords records) {
  for (std::size_t index = records.size(); index-- > 0;) {
    const GoProcessRecord& record = records[index];
    if (record.troubled && CleanRunOf(records.subspan(index + 1), record.finished) == nullptr)
      return &record;
  }
  return nullptr;
}

// Those of the `passed` tests that TestMain has yet to check, or whose coverage is lacking.
GoTestSet TestsToRunAgain(const GoPackage& package, GoRecords records, GoTestSet passed) {
  if (StandingTrouble(records) != nullptr || CleanRunOf(records, passed) != nullptr) return {};
  if (package.has_test_main) return passed;
  if (package.counters.empty()) return {};
  for (const GoProcessRecord& record : records) {
    if (!record.summed_up) continue;
    for (const client::Position position : record.finished) passed.erase(position);
  }
  return passed;
}

// Runs the program with the user's verbosity, and shows go its output.
Result<int> RunGoProgram(const GoPackage& package, std::span<const std::string> arguments,
                         const GoErrorHandler& on_error) {
  std::string output;
  client::ChildSpec child = ASSAY_TRY(package.Starting());
  child.merge_errors = true;
  child.argv.insert(child.argv.end(), arguments.begin(), arguments.end());
  child.output.on_bytes = [&](std::string_view bytes) {
    client::PrintOutput(bytes);
    AppendClipped(output, bytes, kMaxTestOutputBytes);
  };
  const ExitStatus status = ASSAY_TRY(client::RunChild(child));
  if (!status.Is(0)) {
    on_error({.message = Format("{} {}, which no result explains", package.name, status.Describe()),
              .output = WithoutGoMarks(LastLines(output, 100))});
  }
  return client::ShellCode(status);
}

// The arguments for a process that runs no test, and reports the coverage of `records` with its
// own.
Result<std::vector<std::string>> ArgumentsForNoTests(const GoPackage& package, GoRecords records) {
  std::vector<std::string> arguments = {"-test.run=^$"};
  if (package.counters.empty()) return arguments;
  for (const GoProcessRecord& record : records)
    ASSAY_TRY(client::UnpackFolder(record.counters, package.counters));
  arguments.push_back("-test.gocoverdir=" + package.counters.native());
  if (!package.coverage_profile.empty())
    arguments.push_back("-test.coverprofile=" + package.coverage_profile.native());
  return arguments;
}

Result<int> RunGoBenchmarks(const GoPackage& package, GoRecords records,
                            const GoErrorHandler& on_error) {
  std::vector<std::string> arguments = ASSAY_TRY(ArgumentsForNoTests(package, records));
  if (package.verbosity != GoVerbosity::kQuiet) {
    arguments.emplace_back(package.verbosity == GoVerbosity::kFramed ? "-test.v=test2json"
                                                                     : "-test.v=true");
  }
  if (!package.skip.empty()) arguments.push_back("-test.skip=" + package.skip);
  for (const auto* more : {&package.benchmark_flags, &package.profile_flags, &package.arguments})
    arguments.insert(arguments.end(), more->begin(), more->end());
  return RunGoProgram(package, arguments, on_error);
}

// Go 1.20 puts the package's name first, and has a line for each package under -coverpkg.
bool IsGoCoverageLine(std::string_view line) {
  return line.starts_with("coverage: ") ||
         (line.starts_with('\t') && line.contains("\tcoverage: "));
}

// Has the program add up the coverage of several processes. Returns its line about the total.
Result<std::string> MergeGoCoverage(const GoPackage& package, GoRecords records) {
  const std::vector<std::string> arguments = ASSAY_TRY(ArgumentsForNoTests(package, records));
  client::ChildSpec child = ASSAY_TRY(package.Starting());
  for (const auto* more : {&arguments, &package.arguments})
    child.argv.insert(child.argv.end(), more->begin(), more->end());
  const ProcessOutput merged = ASSAY_TRY(client::CaptureChild(std::move(child)));
  std::string total;
  for (const std::string_view line : Split(merged.output, '\n')) {
    if (IsGoCoverageLine(line)) total += Format("{}\n", line);
  }
  if (package.coverage_profile.empty() || Exists(package.coverage_profile)) return total;
  return Invalid("{} {} when it was asked to merge its coverage: {}", package.name,
                 merged.status.Describe(), LastLines(merged.errors, 5));
}

// One process's last lines, with the summary and, if given, the coverage of the whole package.
std::string GoEpilogue(std::string_view framed, bool passed,
                       const std::optional<std::string>& coverage) {
  const std::string summary =
      Format("{}{}\n{}", kGoFrameMark, passed ? "PASS" : "FAIL", coverage.value_or(""));
  std::string text;
  bool summed_up = false;
  if (framed.ends_with('\n')) framed.remove_suffix(1);
  for (const std::string_view line : Split(framed, '\n')) {
    const std::size_t mark = FindGoMark(line, kGoFrameMark);
    const std::string_view frame = mark == std::string_view::npos ? "" : line.substr(mark + 1);
    if (frame == "PASS" || frame == "FAIL") {
      text += Format("{}{}", line.substr(0, mark), summary);
      summed_up = true;
    } else if (!framed.empty() && !(coverage && IsGoCoverageLine(line))) {
      text += Format("{}\n", line);
    }
  }
  return summed_up ? text : text + summary;
}

// Gives go the package's coverage and last lines.
Result<> SumUpGoPackage(const GoPackage& package, GoRecords records, const GoTestSet& ran,
                        const GoProcessRecord* trouble, bool passed) {
  const GoProcessRecord* whole = records.size() == 1 ? records.data() : CleanRunOf(records, ran);
  // A reused profile may describe other packages as they once were.
  if (whole != nullptr && whole->unlinked_coverage != package.unlinked_coverage) whole = nullptr;
  std::optional<std::string> coverage;
  if (whole != nullptr && !package.coverage_profile.empty()) {
    ASSAY_TRY(WriteFile(package.coverage_profile, whole->coverage_profile));
  } else if (whole == nullptr && !package.counters.empty() &&
             std::ranges::any_of(records, &GoProcessRecord::summed_up)) {
    coverage = ASSAY_TRY(MergeGoCoverage(package, records));
  }
  std::string epilogue;
  if (trouble != nullptr) {
    epilogue = trouble->epilogue;
  } else if (records.empty()) {
    epilogue = "testing: warning: no tests to run\n" + GoEpilogue("", passed, coverage);
  } else {
    epilogue = GoEpilogue((whole == nullptr ? records.back() : *whole).epilogue, passed, coverage);
  }
  client::PrintOutput(RenderGoOutput(epilogue, package.verbosity));
  return {};
}

}  // namespace

Result<std::vector<GoProcessRecord>> MakeUpForGoFailures(const GoPackage& package,
                                                         const GoResults& results,
                                                         GoProcessSpec spec,
                                                         const GoErrorHandler& on_error,
                                                         const GoWatchHandler& on_watch) {
  std::vector<GoProcessRecord> added;
  spec.tests = TestsToRunAgain(package, results.Processes(), std::move(spec.tests));
  if (spec.tests.empty()) return added;

  // A flaky test may fail here too, and TestMain then makes no check.
  constexpr std::size_t kTries = 3;
  while (true) {
    SilentGoListener listener;
    listener.on_watch = on_watch;
    const GoProcessEnding ending = ASSAY_TRY(RunGoProcess(package, spec, listener));
    GoProcessRecord& record = added.emplace_back(ending.record);
    const bool raced = !record.status.Is(0) && !ending.race_report.empty();
    if (raced || record.troubled) {
      record.troubled = true;
      on_error({.message = Format("{} {} when its tests ran together, after their retries",
                                  package.name, record.status.Describe()),
                .output = raced ? ending.race_report : ending.last_output});
      return added;
    }
    if (record.summed_up && (record.status.Is(0) || !package.has_test_main)) return added;
    if (added.size() < kTries) continue;
    record.troubled = true;
    on_error({.message = Format("the tests of {} never passed together, so it could not finish "
                                "what it does after a pass",
                                package.name),
              .output = listener.failures + ending.transcript.abandoned.value_or("")});
    return added;
  }
}

Result<int> ConcludeGoPackage(const GoPackage& package, GoResults& results,
                              std::span<const client::Failure> failures,
                              const GoErrorHandler& on_error) {
  GoTestSet passed_tests = results.Passed();
  GoTestSet failed_tests = results.Failed();
  GoTestSet ran = passed_tests;
  ran.insert(failed_tests.begin(), failed_tests.end());
  for (const client::Failure& failure : failures) {
    passed_tests.erase(failure.key.position);
    failed_tests.insert(failure.key.position);
    if (failure.excused) failed_tests.erase(failure.key.position);
  }
  if (failed_tests.empty()) {
    auto added =
        ASSAY_TRY(MakeUpForGoFailures(package, results, {.tests = passed_tests}, on_error));
    for (GoProcessRecord& record : added) results.AddProcess(std::move(record));
  }
  results.PrintRest(package, failures);

  const std::vector<GoProcessRecord> records = results.Processes();
  const GoProcessRecord* trouble = StandingTrouble(records);
  const bool passed = failed_tests.empty() && trouble == nullptr;
  if (passed && !package.benchmark_flags.empty() && ran.size() == package.tests.size())
    return RunGoBenchmarks(package, records, on_error);
  ASSAY_TRY(SumUpGoPackage(package, records, ran, trouble, passed));
  if (passed) return 0;
  return trouble == nullptr ? 1 : std::max(client::ShellCode(trouble->status), 1);
}

Result<int> RunGoProgramAsItIs(const GoPackage& package, const GoErrorHandler& on_error) {
  return RunGoProgram(package, package.all_arguments, on_error);
}

}  // namespace assay
