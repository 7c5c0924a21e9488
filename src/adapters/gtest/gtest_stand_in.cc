#include "adapters/gtest/gtest_stand_in.h"

#include <algorithm>

#include "adapters/gtest/gtest_filter.h"
#include "adapters/gtest/gtest_shuffle.h"
#include "adapters/gtest/gtest_summary.h"
#include "adapters/gtest/gtest_transcript.h"
#include "adapters/native/marks.h"
#include "adapters/native/program_file.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay {
namespace {

using std::string_view_literals::operator""sv;

constexpr int kGtestFailed = 1;

bool IsDisabled(std::string_view name) {
  return name.starts_with("DISABLED_") || name.contains("/DISABLED_");
}

// Whether some class derives from testing::Environment, going by the name of that type.
bool HasGlobalEnvironment(const Path& program) {
  return ProgramFile(program).Holds("\0N7testing11EnvironmentE\0"sv);
}

bool PrintsMarkers(const boost::json::value& process) { return FlagAt(process, "markers"); }

class GtestStandIn {
 public:
  explicit GtestStandIn(NativeSession& session)
      : session_(session),
        options_(ReadGtestOptions(session.invocation())),
        arguments_(session.invocation().arguments) {
    // The listing applies the user's own sharding, and a worker must not apply it again.
    session.invocation().environment.erase("GTEST_TOTAL_SHARDS");
    session.invocation().environment.erase("GTEST_SHARD_INDEX");
    // Tests can read the seed even where they are not shuffled.
    if (options_.seed == 0) {
      options_.seed = session.start().seed;
      arguments_.push_back(Format("--gtest_random_seed={}", options_.seed));
    }
  }

  Result<int> Drive() {
    const Path file = session_.NewFile("listing");
    const auto began = std::chrono::steady_clock::now();
    const ProcessOutput printed = ASSAY_TRY(session_.Ask(With({"--gtest_list_tests"}, file)));
    const auto listed = std::chrono::steady_clock::now();
    Result<GtestReport> listing = ReadGtestReport(file, options_.json);
    if (!listing || !printed.status.Is(0)) return CloseUnlisted(printed);

    client::ListRequest request = Request(ASSAY_TRY(Select(std::move(listing->cases))));
    if (request.units.empty() && options_.parts == 1) return session_.CloseEmpty(kGtestFailed);
    request.worker_start = std::chrono::duration_cast<Duration>(listed - began);
    ASSAY_TRY(
        session_.Run(std::move(request), [&](client::Worker& worker) { return Work(worker); }));
    return session_.Close(kGtestFailed, [&](const FinalResults& results) -> Result<int> {
      const auto elapsed =
          std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - listed);
      if (!options_.brief && std::ranges::any_of(results.processes, PrintsMarkers)) PrintHeading();
      client::PrintOutput(GtestSummary(tests_, results, elapsed));
      if (!options_.report.empty()) {
        ASSAY_TRY(WriteReport(options_.report,
                              MergedGtestReport(tests_, results, options_.json, elapsed)));
      }
      return results.Count(Outcome::kFailed) > 0 ? kGtestFailed : 0;
    });
  }

 private:
  void PrintHeading() {
    std::call_once(heading_, [&] { client::PrintOutput(GtestHeading(tests_)); });
  }

  // The command's arguments and `more`, which win over them.
  [[nodiscard]] std::vector<std::string> With(const std::vector<std::string>& more,
                                              const Path& report) const {
    std::vector<std::string> arguments = arguments_;
    arguments.insert(arguments.end(), more.begin(), more.end());
    arguments.push_back(
        Format("--gtest_output={}:{}", options_.json ? "json" : "xml", report.native()));
    return arguments;
  }

  // A program may hold GoogleTest and yet be no test program.
  Result<int> CloseUnlisted(const ProcessOutput& printed) {
    const std::string& name = session_.invocation().head.back();
    if (printed.output.contains(kGtestText))
      return Invalid("{} has an unknown --gtest_ flag; Assay needs GoogleTest 1.11 or later", name);
    if (printed.output.contains("[==========] Running "))
      return Invalid("{} does not pass its arguments to InitGoogleTest", name);
    return session_.CloseUnlisted(printed, kGtestFailed);
  }

  // Fills `tests_`, and returns the places there of those that run, in the order that they do.
  Result<std::vector<std::size_t>> Select(std::vector<GtestCase> cases) {
    std::vector<std::size_t> running;
    std::int64_t enabled = 0;
    for (GtestCase& test : cases) {
      if (options_.runs_disabled ||
          !(IsDisabled(test.suite) || IsDisabled(TextAt(test.fields, "name")))) {
        if (options_.parts > 1 && enabled++ % options_.parts != options_.part) continue;
        running.push_back(tests_.size());
      }
      tests_.push_back({.listed = std::move(test)});
    }
    if (!options_.shuffles) return running;
    const Path file = session_.NewFile("unfiltered");
    ASSAY_TRY(session_.Ask(With({"--gtest_list_tests", "--gtest_filter=*"}, file)));
    const GtestReport all = ASSAY_TRY(ReadGtestReport(file, options_.json));
    auto places = ShuffledPlaces(all.cases, options_.seed);
    std::ranges::stable_sort(running, {},
                             [&](std::size_t test) { return places[tests_[test].listed.Id()]; });
    return running;
  }

  client::ListRequest Request(const std::vector<std::size_t>& running) {
    client::ListRequest request{.reproduce = session_.Reproduce(arguments_)};
    std::map<std::string, int> copies;
    for (const std::size_t place : running) {
      ListedGtest& test = tests_[place];
      test.position = request.units.size();
      request.units.push_back(
          {.id = test.listed.Id(),
           .file = RelativeIfInside(TextAt(test.listed.fields, "file"), session_.start().folder)});
      ++copies[test.listed.Id()];
    }
    for (client::Unit& unit : request.units) {
      // A filter cannot tell tests of one name apart.
      if (copies[unit.id] > 1) unit.affinity_keys = {unit.id};
    }
    for (Position position = 0; position < request.units.size(); ++position) {
      request.units[position].select = {"--gtest_filter=" +
                                        GtestFilter(request.units, std::array{position})};
    }
    if (const std::int64_t disabled = std::ssize(tests_) - std::ssize(running); disabled > 0)
      session_.link().Note(Format("GoogleTest leaves out {}", Plural(disabled, "disabled test")));
    if (options_.fail_fast) request.stop_after = 1;
    if (options_.shuffles) {
      request.serial = "the command has --gtest_shuffle";
    } else if (has_environment_) {
      request.serial = "the program has a global test environment, which each process sets up";
    }
    request.ordered = !request.serial.empty();
    // A process's report and coverage cannot be divided among its tests.
    request.reuse = {.never = options_.repeats ? "the command repeats its tests" : "",
                     .whole = true};
    if (options_.shuffles) request.reuse.facts["the seed"] = std::to_string(options_.seed);
    return request;
  }

  // A global environment may check, as it is torn down, what all the tests left behind, and do so
  // only if none failed. So with one, a retry also runs the tests that are not known to fail.
  std::vector<Position> Expected(const TestAttempt& attempt) {
    // Or a program with many crashes would run its tests again after each.
    constexpr int kMostCrashes = 3;
    std::vector<Position> batch = attempt.WithBonded();
    const std::scoped_lock lock(mutex_);
    if (!has_environment_ || !attempt.worker().batch().retry || crashes_ > kMostCrashes)
      return batch;
    std::vector<Position> all;
    for (Position position = 0; position < session_.units().size(); ++position) {
      if (!failing_.contains(position) || std::ranges::binary_search(batch, position))
        all.push_back(position);
    }
    return all;
  }

  void NoteFailures(TestAttempt& attempt, const std::vector<Position>& positions) {
    const std::scoped_lock lock(mutex_);
    for (const Position position : positions) {
      const boost::json::object* record = attempt.Record(position);
      if (record == nullptr) continue;
      crashes_ += record->contains("ended") ? 1 : 0;
      if (record->at("outcome") == "failed") {
        failing_.insert(position);
      } else {
        failing_.erase(position);
      }
    }
  }

  Result<> Work(client::Worker& worker) {
    TestAttempt attempt(session_, worker);
    const std::vector<Position> expected = Expected(attempt);
    // In a file, because one argument holds only 128 KiB.
    const Path flags = session_.NewFile("flags");
    const Path file = session_.NewFile("report");
    ASSAY_TRY(
        WriteFile(flags, Format("--gtest_filter={}\n", GtestFilter(session_.units(), expected))));
    GtestTranscript transcript(attempt, options_, session_.units(), expected);
    client::ChildSpec spec = session_.invocation().With(
        With({"--gtest_flagfile=" + flags.native(), "--gtest_color=no", "--gtest_brief=0",
              "--gtest_print_time=1", Format("--gtest_fail_fast={:d}", worker.fail_fast())},
             file));
    spec.merge_errors = true;
    spec.output.on_line = [&](std::string_view line) {
      transcript.OnEvent(line);
      if (transcript.prints_markers() && !options_.brief) PrintHeading();
    };
    const ExitStatus status = ASSAY_TRY(attempt.Run(std::move(spec)));
    const Result<GtestReport> report = ReadGtestReport(file, options_.json);
    transcript.Finish(status, report);
    NoteFailures(attempt, expected);

    boost::json::object process{{"markers", transcript.prints_markers()}};
    if (report && !options_.report.empty()) process["report"] = report->rest;
    client::ExitReport ending{
        .status = status, .failure_code = kGtestFailed, .output = transcript.UnfinishedOutput()};
    // The runner has not heard of a failure that was only context. Any other has been reported.
    if (report && attempt.saw_failure() && status.Is(kGtestFailed) && has_environment_)
      ending.status = {};
    return attempt.Exit(std::move(ending), std::move(process));
  }

  NativeSession& session_;
  GtestOptions options_;
  std::vector<std::string> arguments_;
  std::vector<ListedGtest> tests_;
  bool has_environment_ = HasGlobalEnvironment(session_.invocation().test_program);
  std::once_flag heading_;
  std::mutex mutex_;
  std::set<Position> failing_;
  int crashes_ = 0;
};

}  // namespace

Result<int> StandInForGtest(Invocation invocation) {
  if (ReadGtestOptions(invocation).runs_no_tests) return invocation.LeaveAlone();
  return NativeSession::Drive(std::move(invocation), {.framework = "gtest"},
                              [](NativeSession& session) { return GtestStandIn(session).Drive(); });
}

}  // namespace assay
