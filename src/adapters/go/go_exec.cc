#include "adapters/go/go_exec.h"

#include "adapters/client/parent.h"
#include "adapters/client/trace_marks.h"
#include "adapters/go/go_conclusion.h"
#include "adapters/go/go_full_path.h"
#include "adapters/go/go_hook.h"
#include "adapters/go/go_linking.h"
#include "adapters/go/go_units.h"
#include "adapters/go/go_worker.h"
#include "base/text.h"

namespace assay {
namespace {

using GoArgv = std::span<const std::string>;

// `go run` puts Go's own folder first on the PATH, which hides the stand-in from a program such as
// gotestsum.
Environment WithStandInsFirst(Environment environment) {
  const Path root = GoHookRoot(environment);
  const std::string path = environment["PATH"];
  for (const std::string_view folder : Split(path, ':')) {
    if (root.empty() || !IsInside(folder, root) || !Exists(Path(folder) / "go")) continue;
    environment["PATH"] = Format("{}:{}", folder, path);
  }
  return environment;
}

// Links the program before a worker waits for that, and checks that its digest can be stored.
Result<> PrepareGoProgram(const GoPackage& package, const GoSession& session) {
  const client::Muted muted(session.start);
  if (IsGoDigestInDoubt(package.launcher.back(), session))
    client::Mark(session.start, "never has a source that changed while go ran");
  return LinkGoProgram(package.launcher.back());
}

// Lists the package, and runs the work that this runner is given. Returns the standing failures.
Result<std::vector<client::Failure>> RunGoTests(const GoPackage& package, const GoSession& session,
                                                client::Link& link, GoResults& results) {
  std::error_code ignored;
  const Path go_folder = read_symlink(client::OfParent("cwd"), ignored);
  client::Listing listing = ASSAY_TRY(link.List(ListGoPackage(package, session, go_folder)));
  if (session.pass == GoPass::kShare) ASSAY_TRY(session.SaveListing(package.name, listing.number));
  if (IsOneGoProcess(session.start)) listing.workers = 1;
  std::vector<boost::json::value> natives;
  for (client::NativeResult& reused : ASSAY_TRY(client::ReadNatives(listing.natives)))
    ASSAY_TRY(results.AddNative(natives.emplace_back(std::move(reused.data))));
  if (session.start.reuse && listing.reused.empty()) ASSAY_TRY(PrepareGoProgram(package, session));
  GoWorkers workers(package, session.start, results);
  std::vector<client::Failure> failures = ASSAY_TRY(client::RunLanesForFailures(
      session.start, listing, [&](client::Worker& worker) { return workers.Run(worker); }));
  if (session.pass == GoPass::kShare && !session.start.sharing) {
    std::ranges::move(workers.TakeNatives(), std::back_inserter(natives));
    ASSAY_TRY(session.SaveFeed(listing.number, {std::move(natives), failures}));
  }
  return failures;
}

Result<int> RunInSession(GoArgv argv, Environment environment, const Path& folder) {
  environment.erase(kGoSessionVariable);
  const GoSession session = ASSAY_TRY(GoSession::Load(folder));
  client::Link link = ASSAY_TRY(client::Link::Join(session.start));
  Result<int> code = RunGoPackage(argv, environment, session, &link);
  if (!code) link.RefuseFor(code.error());
  if (code != 0) ASSAY_TRY(session.MarkFailed());
  return code;
}

}  // namespace

Result<int> BecomeGoProgram(GoArgv argv, const Environment& environment) {
  std::vector<std::string> words = DefaultGoLauncher(environment);
  words.insert(words.end(), argv.begin(), argv.end());
  return Exec(words.front(), words, environment);
}

Result<int> RunGoPackage(GoArgv argv, const Environment& environment, const GoSession& session,
                         client::Link* link) {
  const GoPackage package = ASSAY_TRY(ReadGoPackage(argv, environment, session));
  const auto on_error = [link](const SuiteError& error) {
    if (link != nullptr) link->AddError(error);
  };
  if (package.tests.empty())
    return session.pass == GoPass::kShare ? 0 : RunGoProgramAsItIs(package, on_error);

  const bool live = session.pass == GoPass::kOnly;
  GoResults results(package.verbosity, live, !live || session.start.reuse);
  std::vector<client::Failure> failures;
  if (session.pass == GoPass::kFeed || link == nullptr) {
    GoFeed feed = ASSAY_TRY(session.LoadFeed(package.name));
    for (const boost::json::value& native : feed.natives) ASSAY_TRY(results.AddNative(native));
    failures = std::move(feed.failures);
  } else {
    failures = ASSAY_TRY(RunGoTests(package, session, *link, results));
  }
  if (session.pass == GoPass::kShare) return 0;
  // The conclusion is part of every run, whether or not the tests were.
  client::Mark(session.start, "ignore");
  return ConcludeGoPackage(package, results, failures, on_error);
}

Result<int> GoExecStandIn(GoArgv argv) {
  if (argv.size() < 2) return Invalid("{} needs a program to run", kGoExecStandIn);
  const GoArgv program = argv.subspan(1);
  const Environment environment = CurrentEnvironment();
  if (const auto session = environment.find(kGoSessionVariable); session != environment.end())
    return RunInSession(program, environment, session->second);
  // `go run` obeys -exec as well.
  if (program.size() < 2 || program[1] != "-test.paniconexit0")
    return BecomeGoProgram(program, WithStandInsFirst(environment));
  if (!environment.contains(kAdapterSocketVariable)) return BecomeGoProgram(program, environment);
  return RunGoPackageWithoutSession(program, environment);
}

}  // namespace assay
