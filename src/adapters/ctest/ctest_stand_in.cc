#include "adapters/ctest/ctest_stand_in.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <sys/file.h>

#include <algorithm>

#include "adapters/client/trace_marks.h"
#include "adapters/ctest/ctest_files.h"
#include "adapters/ctest/ctest_reuse.h"
#include "adapters/ctest/ctest_transcript.h"
#include "adapters/ctest/ctest_watch.h"
#include "adapters/ctest/launcher/launch_mark.h"
#include "schema/json.h"

namespace assay {
namespace {

using Words = CtestOptions::Words;

Words Joined(std::initializer_list<Words> parts) {
  Words words;
  for (const Words& part : parts) Append(words, part);
  return words;
}

std::string ShardVariables(const std::vector<client::ShardSlot>& shards) {
  std::string text;
  for (const client::ShardSlot& shard : shards) {
    for (const auto& [name, value] : shard.env) {
      text += Format("{}={}{}", name, value.value_or(""), kEndOfVariable);
    }
    text += kEndOfShard;
  }
  return text;
}

// Runs a dashboard's steps other than the tests, and returns CTest's exit code.
Result<int> RunSteps(const Invocation& invocation, const CtestOptions& options,
                     const Words& steps) {
  if (steps.empty()) return 0;
  client::ChildSpec spec = invocation.With(Joined({options.kept, options.model, steps}));
  if (options.verbose) spec.argv.emplace_back("--verbose");
  if (options.quiet) spec.argv.emplace_back("--quiet");
  spec.environment = WithoutInterception(std::move(spec.environment));
  return RunForCode(spec);
}

class CtestStandIn {
 public:
  CtestStandIn(NativeSession& session, const CtestOptions& options, Path launcher)
      : session_(session), options_(options), launcher_(std::move(launcher)) {}

  Result<int> Drive() {
    // See ctest_reuse.h.
    client::Mark(session_.start(),
                 Format("read {}\nignore", session_.invocation().program.native()));
    const ProcessOutput json = ASSAY_TRY(AskForJson());
    if (options_.selects_all && json.status.Is(0))
      listing_ = ParseWholeCtestListing(json.output, options_.AbsoluteFolder());
    if (listing_.units.empty()) {
      // Only this form has the tests' numbers.
      const ProcessOutput printed = ASSAY_TRY(Ask(options_.filters, {"-N"}));
      if (!printed.status.Is(0)) return session_.CloseUnlisted(printed, kCtestTestsFailed);
      listing_ = ASSAY_TRY(ParseCtestListing(json.output, printed.output));
    }
    if (listing_.units.empty()) return session_.CloseEmpty(kCtestTestsFailed);

    if (session_.start().reuse && IsBuiltByClang(listing_.folder)) session_.LeaveGcovInPlace();
    const CtestFiles files(listing_, options_);
    const auto began = std::chrono::steady_clock::now();
    ASSAY_TRY(session_.Run(Request(), [&](client::Worker& worker) { return Work(worker, files); }));
    bool publishes = false;
    bool finished = false;
    const int code = ASSAY_TRY(session_.Close(kCtestTestsFailed, [&](const FinalResults& results) {
      finished = true;
      publishes = results.first;
      return Finish(results, files,
                    std::chrono::duration_cast<Duration>(std::chrono::steady_clock::now() - began));
    }));
    Words steps;
    for (std::size_t at = 1; finished && at < options_.steps_after.size(); at += 2) {
      if (publishes || options_.steps_after[at] != "submit")
        steps.insert(steps.end(), {"-T", options_.steps_after[at]});
    }
    return code | ASSAY_TRY(RunSteps(session_.invocation(), options_, steps));
  }

 private:
  Result<ProcessOutput> Ask(const Words& filters, const Words& question) {
    return session_.Ask(Joined({options_.kept, filters, question}));
  }

  [[nodiscard]] std::string PreloadWithLauncher() const {
    const Environment& environment = session_.invocation().environment;
    const auto own = environment.find("LD_PRELOAD");
    const bool is_alone = own == environment.end() || own->second.empty();
    return is_alone ? launcher_.native() : Format("{}:{}", launcher_.native(), own->second);
  }

  Result<ProcessOutput> AskForJson() {
    client::EnvironmentChanges changes;
    if (session_.start().reuse && !launcher_.empty()) {
      changes = {{"LD_PRELOAD", PreloadWithLauncher()},
                 {kCtestShardsVariable, std::string(1, kEndOfShard)},
                 {kCtestEnvironmentVariable, variables_}};
    }
    return session_.Ask(Joined({options_.kept, options_.filters, {"--show-only=json-v1"}}),
                        changes);
  }

  client::ListRequest Request() {
    client::ListRequest request{.units = listing_.units,
                                .reproduce = session_.Reproduce(options_.kept),
                                .takes = client::Takes::kPool};
    for (client::Unit& unit : request.units) {
      std::string pattern = unit.id;
      RE2::GlobalReplace(&pattern, R"([][\\^$.|?*+()])", R"(\\\0)");
      unit.select = {"--output-on-failure", "-R", "^" + pattern + "$"};
      // One CTest keeps RUN_SERIAL by itself.
      unit.exclusive &= session_.start().sharing;
    }
    if (options_.jobs == 1) {
      request.serial = "the command asks CTest for one job";
      request.ordered = true;
    } else if (options_.jobs > 1) {
      request.workers = options_.jobs;
    }
    if (options_.stop_on_failure) request.stop_after = 1;
    if (!session_.start().reuse) return request;
    request.reuse = CtestReuseTerms(listing_, options_, variables_, session_.AskingEnvironment());
    for (Position position = 0; position < request.units.size(); ++position) {
      request.units[position].definition =
          client::PortableDigest(DescribeCtestTest(listing_.tests[position]), session_.start());
    }
    return request;
  }

  Result<Words> Selecting(const std::vector<client::Task>& tasks) {
    if (tasks.size() == listing_.units.size()) return options_.filters;
    const std::scoped_lock lock(mutex_);
    if (countable_.empty()) {
      countable_ = ParseCtestNumbers(
          ASSAY_TRY(Ask(options_.narrowing, {"-N", "-FA", ".*", "-I", ",,"})).output);
    }
    std::vector<Position> wanted;
    std::ranges::transform(tasks, std::back_inserter(wanted), &client::Task::position);
    const Path file = session_.NewFile("selection");
    ASSAY_TRY(WriteFile(file, ASSAY_TRY(CtestSelection(listing_, countable_, wanted))));
    // CTest finds no test in a batch of disabled ones.
    return Joined({options_.narrowing, {"-I", file, "--no-tests=ignore"}});
  }

  client::ChildSpec Pool(const client::Worker& worker, Words arguments, const Path& junit) {
    const std::vector<client::ShardSlot>& shards = worker.batch().shards;
    arguments.insert(arguments.end(),
                     {"--verbose", Format("-j{}", std::max<std::size_t>(shards.size(), 1))});
    if (options_.dashboard) arguments = Joined({arguments, options_.model, {"-T", "Test"}});
    if (!options_.junit.empty()) arguments.insert(arguments.end(), {"--output-junit", junit});
    if (worker.fail_fast()) arguments.emplace_back("--stop-on-failure");
    client::ChildSpec spec = session_.invocation().With(arguments);
    // These would mix other lines in among CTest's own, or hide them.
    for (const char* name :
         {"CTEST_OUTPUT_ON_FAILURE", "CTEST_PROGRESS_OUTPUT", "CLICOLOR_FORCE"}) {
      spec.environment.erase(name);
    }
    if (!launcher_.empty()) {
      spec.environment["LD_PRELOAD"] = PreloadWithLauncher();
      spec.environment[kCtestShardsVariable] = ShardVariables(shards);
    }
    spec.merge_errors = true;
    // Until the launcher is heard, CTest is named as the process of its first test.
    if (session_.start().reuse) spec.marks = "ignore";
    return spec;
  }

  Result<> Work(client::Worker& worker, const CtestFiles& files) {
    const Words selection = ASSAY_TRY(Selecting(worker.batch().tasks));
    // Runners that share the build's folder would overwrite each other's Test.xml.
    const FileDescriptor folder = ASSAY_TRY(OpenFile(listing_.folder, O_RDONLY));
    if (options_.dashboard) flock(folder.get(), LOCK_EX);
    if (!session_.start().sharing && worker.batch().shards.size() > 1)
      files.SuggestOrder(worker.batch().tasks);

    TestAttempt attempt(session_, worker);
    if (session_.start().reuse) attempt.SeparateTests();
    CtestTranscript transcript(attempt, listing_, options_, printer_);
    const Path junit = session_.NewFile("junit.xml");
    client::ChildSpec spec = Pool(worker, Joined({options_.kept, selection}), junit);
    spec.output.on_line = [&](std::string_view line) { transcript.OnEvent(line); };
    const ExitStatus status = ASSAY_TRY(attempt.Run(std::move(spec)));
    transcript.Finish();
    if (transcript.ran_unlisted()) {
      session_.link().AddError(
          {.message = "ctest ran a test that it had not listed; if that is not available in this "
                      "configuration, name one with -C"});
    }
    boost::json::object process = files.Collect(attempt, transcript.ended(), junit);
    process["summary"] = transcript.summary();
    return attempt.Exit({.status = status, .failure_code = kCtestTestsFailed}, std::move(process));
  }

  Result<int> Finish(const FinalResults& results, const CtestFiles& files, Duration elapsed) {
    // What one CTest has said and written of all the tests needs no mending.
    const auto is_untouched = [](const auto& unit) {
      return unit.second.ran_here && !unit.second.excused;
    };
    const bool stands = !session_.start().sharing && results.processes.size() == 1 &&
                        std::ranges::all_of(results.units, is_untouched);
    printer_.PrintSummary(listing_, results,
                          stands ? TextAt(results.processes.front(), "summary") : "", elapsed);
    if (!stands) ASSAY_TRY(files.WriteTesting(results));
    ASSAY_TRY(files.WriteJunit(results, elapsed));
    ASSAY_TRY(printer_.WriteLog());
    return results.Count(Outcome::kFailed) > 0 ? kCtestTestsFailed : 0;
  }

  NativeSession& session_;
  const CtestOptions& options_;
  Path launcher_;
  Path variables_ = session_.NewFile("variables");
  CtestPrinter printer_{options_};
  CtestListing listing_;
  std::mutex mutex_;
  std::vector<int> countable_;
};

}  // namespace

Result<int> StandInForCtest(Invocation invocation, const Path& launcher) {
  const CtestOptions options = ReadCtestOptions(invocation.arguments, invocation.environment);
  if (options.runs_no_tests) return invocation.LeaveAlone();
  const bool is_steered = options.unsteerable.empty();
  // These come before the start, as a build does in any other command.
  const int earlier =
      is_steered ? ASSAY_TRY(RunSteps(invocation, options, options.steps_before)) : 0;
  client::StartRequest request{.framework = "ctest"};
  if (is_steered)
    request.ignore = {"**/Testing/Temporary/**", "**/Testing/TAG", "**/Testing/*/Test.xml"};
  const auto drive = [&](NativeSession& session) -> Result<int> {
    if (earlier != 0)
      session.link().AddError(
          {.message = Format("a dashboard's step before the tests exited with code {}", earlier)});
    return is_steered ? CtestStandIn(session, options, launcher).Drive()
                      : WatchCtest(session, options);
  };
  return earlier | ASSAY_TRY(NativeSession::Drive(std::move(invocation), request, drive));
}

}  // namespace assay
