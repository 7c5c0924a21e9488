#include "adapters/catch2/catch2_stand_in.h"

#include <algorithm>

#include "adapters/catch2/catch2_run.h"
#include "adapters/catch2/catch2_spec.h"
#include "adapters/catch2/catch2_transcript.h"
#include "adapters/native/program_file.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;
using Words = std::vector<std::string>;

constexpr int kOtherFailure = 1;

// How to write a reporter's output from the workers' XML. Null for one that only the program has.
auto WriterOf(const Catch2Reporter& reporter)
    -> std::string (*)(const Catch2Run&, const Catch2Options&) {
  if (reporter.name == "console") return Catch2Console;
  if (reporter.name == "compact") return Catch2Compact;
  if (reporter.name == "xml") return Catch2XmlReport;
  if (reporter.name == "junit") return Catch2Junit;
  return reporter.name == "sonarqube" ? Catch2SonarQube : nullptr;
}

Result<> Publish(const Catch2Reporter& reporter, std::string_view text) {
  if (reporter.out.empty()) {
    client::PrintOutput(text);
  } else if (reporter.out == "%stderr") {
    client::PrintErrors(text);
  } else {
    return WriteFile(reporter.out, text);
  }
  return {};
}

class Catch2StandIn {
 public:
  Catch2StandIn(NativeSession& session, bool is_version_2)
      : session_(session),
        is_version_2_(is_version_2),
        options_(ReadCatch2Options(session.invocation().arguments)) {
    // Version 2 draws a seed only when it is told to.
    const bool draws = !ParseInteger(options_.seed) && !(is_version_2 && options_.seed.empty());
    if (draws) options_.seed = std::to_string(session.start().seed);
    if (!options_.seed.empty()) Append(options_.kept, {"--rng-seed", options_.seed});
    std::ranges::copy_if(options_.reporters, std::back_inserter(own_reporters_),
                         [](const Catch2Reporter& one) { return WriterOf(one) == nullptr; });
  }

  Result<int> Drive() {
    Words arguments = options_.kept;
    Append(arguments, options_.choices);
    const auto began = std::chrono::steady_clock::now();
    Catch2Listing listing = ASSAY_TRY(ListCatch2Tests(session_, arguments, is_version_2_));
    if (!listing.tests) return session_.CloseUnlisted(listing.printed, kOtherFailure);
    if (listing.tests->empty()) return session_.CloseEmpty(kOtherFailure);
    tests_ = std::move(*listing.tests);
    client::ListRequest request = Request();
    request.worker_start =
        std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began);
    ASSAY_TRY(
        session_.Run(std::move(request), [&](client::Worker& worker) { return Work(worker); }));
    return session_.Close(kOtherFailure,
                          [&](const FinalResults& results) { return Finish(results); });
  }

 private:
  // Version 3 can run a reporter beside the XML one, in a process that has every test.
  [[nodiscard]] bool RunsOwnReporters() const { return !own_reporters_.empty() && !is_version_2_; }

  client::ListRequest Request() {
    client::ListRequest request{.reproduce = session_.Reproduce(options_.kept),
                                .stop_after = options_.abort_after};
    std::map<std::string, int> copies;
    for (const Catch2Test& test : tests_) {
      // CMake gives the compiler whole paths, which differ between checkouts.
      request.units.push_back(
          {.id = test.name, .file = RelativeIfInside(test.file, session_.start().folder)});
      ++copies[Catch2Spelling(test.name)];
    }
    const bool is_whole = RunsOwnReporters() || options_.checks_choices;
    for (Position position = 0; position < tests_.size(); ++position) {
      client::Unit& unit = request.units[position];
      unit.select = {Catch2Spec(request.units, position)};
      // A spec runs all tests of a spelling.
      if (copies[Catch2Spelling(unit.id)] > 1) unit.affinity_keys = {Catch2Spelling(unit.id)};
      if (is_whole) unit.affinity_keys.emplace_back(kWholeProgram);
    }
    if (RunsOwnReporters()) {
      request.serial = Format("the reporter {} must see every test", own_reporters_.front().name);
    } else if (options_.checks_choices) {
      request.serial = "the command's --warn needs every test in one process";
    } else if (!options_.order.empty() && !options_.order.starts_with("decl")) {
      request.serial = "the command has --order " + options_.order;
    } else if (ProgramFile(session_.invocation().test_program)
                   .Holds("N5Catch17ListenerRegistrarI")) {
      request.serial = "the program has an event listener, which each process starts";
    }
    request.ordered = !request.serial.empty();
    // A process's count of assertions and its coverage cannot be divided among its tests.
    request.reuse = {.whole = true};
    if (options_.order.starts_with("rand")) request.reuse.facts["the seed"] = options_.seed;
    return request;
  }

  // Catch2 holds each name against every test, so the whole suite is not asked for by name.
  Result<Words> Selecting(std::span<const Position> positions) {
    Words arguments = options_.kept;
    if (positions.size() == tests_.size()) {
      Append(arguments, options_.choices);
      return arguments;
    }
    std::string specs;
    for (const Position position : positions)
      specs += session_.units()[position].select.front() + "\n";
    const Path file = session_.NewFile("specs");
    ASSAY_TRY(WriteFile(file, specs));
    Append(arguments, {"--input-file", file});
    return arguments;
  }

  Result<> Work(client::Worker& worker) {
    TestAttempt attempt(session_, worker);
    const std::vector<Position> expected = attempt.WithBonded();
    const Path channel = session_.NewFile("report");
    Words arguments = ASSAY_TRY(Selecting(expected));
    Append(arguments, {"--reporter", "xml", "--out", channel, "--durations", "yes"});
    if (worker.fail_fast()) arguments.emplace_back("--abort");
    // Version 2's reports have an entry for a test only if it has assertions outside its sections.
    const auto has_entries = [](const Catch2Reporter& one) {
      return !one.IsText() && one.name != "xml";
    };
    if (options_.shows_successes ||
        (is_version_2_ && std::ranges::any_of(options_.reporters, has_entries)))
      arguments.emplace_back("--success");
    std::vector<Path> files;
    if (RunsOwnReporters() && expected.size() == tests_.size()) {
      for (const Catch2Reporter& reporter : own_reporters_) {
        files.push_back(session_.NewFile("reporter"));
        Append(arguments, {"--reporter", Format("{}{}::out={}", reporter.name, reporter.settings,
                                                files.back().native())});
      }
    }

    Catch2Transcript transcript(attempt, options_, tests_, expected);
    client::ChildSpec spec = session_.invocation().With(arguments);
    const auto hear = [&](std::string_view line) { transcript.HearOutput(line); };
    spec.output = {.on_line = hear, .on_bytes = client::PrintOutput};
    spec.errors = {.on_line = hear, .on_bytes = client::PrintErrors};
    spec.channel = channel;
    spec.data.on_line = [&](std::string_view line) { transcript.HearReport(line); };
    const ExitStatus status = ASSAY_TRY(attempt.Run(std::move(spec)));
    json::object process;
    client::ExitReport report = transcript.Finish(status, process);
    json::array written;
    for (const Path& file : files) {
      written.push_back(client::PackBytes(ReadFile(file, kMaxListingBytes).value_or("")));
    }
    if (ItemsAt(process, "units").size() == tests_.size()) process["written"] = std::move(written);
    return attempt.Exit(std::move(report), std::move(process));
  }

  // Publishes the output of the program's own reporters from a process whose results all stand. If
  // there is none, the tests run once more for those reporters. Returns that run's exit code.
  Result<int> FinishOwnReporters(const FinalResults& results) {
    json::array failed;
    std::vector<Position> runnable;
    for (const auto& [position, result] : results.units) {
      if (result.outcome == Outcome::kFailed) failed.emplace_back(position);
      if (!result.excused && !FlagAt(result.record, "ended")) runnable.push_back(position);
    }
    for (const json::value& process : results.processes) {
      const json::array& written = ItemsAt(process, "written");
      if (written.size() != own_reporters_.size() || ItemsAt(process, "failed") != failed) continue;
      for (std::size_t index = 0; index < written.size(); ++index) {
        ASSAY_TRY(Publish(own_reporters_[index], ASSAY_TRY(client::UnpackBytes(written[index]))));
      }
      return 0;
    }
    if (runnable.empty()) return 0;
    session_.link().Note(
        Format("Catch2's tests ran once more, for the reporter {}", own_reporters_.front().name));
    Words arguments = ASSAY_TRY(Selecting(runnable));
    if (options_.shows_successes) arguments.emplace_back("--success");
    if (options_.shown_seconds == 0) Append(arguments, {"--durations", "yes"});
    for (const auto& [name, settings, out] : own_reporters_) {
      Append(arguments, {"--reporter", name + settings});
      if (!out.empty() && is_version_2_) Append(arguments, {"--out", out});
      if (!out.empty() && !is_version_2_) arguments.back() += "::out=" + out;
    }
    return RunForCode(session_.invocation().With(arguments));
  }

  Result<int> Finish(const FinalResults& results) {
    const Catch2Run run = GatherCatch2Run(tests_, results, options_, is_version_2_);
    if (std::ranges::any_of(options_.reporters, &Catch2Reporter::IsText)) {
      // These reporters let through what the XML one has captured.
      for (const Catch2Result& result : run.results) {
        if (!result.read.output.empty()) client::PrintOutput(result.read.output + "\n");
        if (!result.read.errors.empty()) client::PrintErrors(result.read.errors + "\n");
      }
    }
    for (const Catch2Reporter& reporter : options_.reporters) {
      if (const auto write = WriterOf(reporter)) ASSAY_TRY(Publish(reporter, write(run, options_)));
    }
    const int own_code = own_reporters_.empty() ? 0 : ASSAY_TRY(FinishOwnReporters(results));

    if (run.cases.failed == 0) {
      const auto is_own_skip = [](const auto& unit) { return !unit.second.excused; };
      const bool ran_none = run.cases.skipped == run.cases.Total() && !options_.allows_no_tests &&
                            std::ranges::all_of(results.units, is_own_skip);
      return ran_none ? kCatch2SkippedAll : own_code;
    }
    // In older versions the code is the number of failed assertions.
    const auto has_fixed_code = [](const json::value& process) {
      return IntegerAt(process, "code") == kCatch2Failed;
    };
    if (!is_version_2_ && std::ranges::any_of(results.processes, has_fixed_code))
      return kCatch2Failed;
    return static_cast<int>(std::clamp<std::int64_t>(run.assertions.failed, 1, kHighestExitCode));
  }

  NativeSession& session_;
  bool is_version_2_;
  Catch2Options options_;
  std::vector<Catch2Reporter> own_reporters_;  // Those that Assay cannot write for.
  std::vector<Catch2Test> tests_;
};

}  // namespace

Result<int> StandInForCatch2(Invocation invocation, bool is_version_2) {
  if (ReadCatch2Options(invocation.arguments).runs_no_tests) return invocation.LeaveAlone();
  return NativeSession::Drive(
      std::move(invocation), {.framework = "catch2"},
      [&](NativeSession& session) { return Catch2StandIn(session, is_version_2).Drive(); });
}

}  // namespace assay
