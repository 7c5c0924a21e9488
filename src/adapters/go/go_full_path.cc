#include "adapters/go/go_full_path.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "adapters/client/parent.h"
#include "adapters/go/go_controller.h"
#include "adapters/go/go_exec.h"
#include "adapters/go/go_hook.h"
#include "adapters/go/go_reuse.h"

namespace assay {
namespace {

Result<GoSession> OpenGoSession(client::Link& link, const Environment& environment, GoPass pass) {
  std::vector<std::string> words = ASSAY_TRY(client::ParentArguments());
  std::erase(words, GoExecFlag(environment));
  client::StartRequest request = GoStartRequest(WithoutGoHook(environment));
  request.invocation = ASSAY_TRY(client::ParentName());
  const client::Start start = ASSAY_TRY(link.Open(request, environment));
  return GoSession{.folder = start.scratch,
                   .start = start,
                   .command = GoCommand(std::move(words), GoFlagsIn(WithoutGoHook(environment))),
                   .pass = pass,
                   .intercepted = false};
}

Environment UsersOwn(const Environment& environment, const GoSession& session) {
  return client::WithChanges(WithoutGoHook(environment), session.start.env);
}

// Each package is a start of its own where nothing can stop the command after the last.
Result<int> RunAsOwnStart(std::span<const std::string> argv, const Environment& environment) {
  client::Link link = ASSAY_TRY(client::Link::Connect(environment));
  const GoSession session = ASSAY_TRY(OpenGoSession(link, environment, GoPass::kOnly));
  if (session.start.alone) return BecomeGoProgram(argv, environment);
  const Result<int> ran = RunGoPackage(argv, UsersOwn(environment, session), session, &link);
  if (!ran) link.RefuseFor(ran.error());
  int code = ASSAY_TRY(ran);
  const client::Closing closing = ASSAY_TRY(link.Close());
  if (code == 0 && !closing.start_passed) code = 1;
  ASSAY_TRY(link.End(code));
  return code;
}

// Takes this runner's share of every package with a second go, and saves the feeds for the first.
// Returns whether the run has passed so far.
Result<bool> ShareThroughSecondGo(GoSession& session, client::Link& link) {
  const Environment environment = ASSAY_TRY(client::ParentEnvironment());
  ASSAY_TRY(RunGoPass(client::OfParent("exe"), session, environment, link));
  const client::Closing closing = ASSAY_TRY(link.Close());
  session.pass = GoPass::kFeed;
  ASSAY_TRY(session.SaveFeeds(closing));
  ASSAY_TRY(session.Save());
  ASSAY_TRY(link.End(std::nullopt));
  return closing.passed;
}

// The first package owns one start for all, while the others wait for its lock, and then each is
// fed. Runners that share the work must agree on their starts, and a partial run must know which
// close is the last.
Result<int> RunAsOneSharedStart(std::span<const std::string> argv, const Environment& environment) {
  const std::string go = ASSAY_TRY(client::ParentName());
  const Path folder = GoHookRoot(environment) / ("go-" + go);
  ASSAY_TRY(MakeFolder(folder));
  FileDescriptor lock = ASSAY_TRY(OpenFile(folder, O_RDONLY));
  if (TEMP_FAILURE_RETRY(flock(lock.get(), LOCK_EX)) != 0) return SystemError("lock a folder");

  bool passed = true;
  if (!GoSession::Load(folder)) {
    // The runner knows a start by its process's folder, and any package may be the first.
    const FileDescriptor own_folder = ASSAY_TRY(OpenFile(".", O_PATH));
    if (chdir(client::OfParent("cwd").c_str()) != 0) return SystemError("enter go's folder");
    client::Link link = ASSAY_TRY(client::Link::Connect(environment));
    GoSession session = ASSAY_TRY(OpenGoSession(link, environment, GoPass::kShare));
    session.folder = folder;
    const Result<bool> shared = session.start.alone ? true : ShareThroughSecondGo(session, link);
    if (!shared) link.RefuseFor(shared.error());
    passed = ASSAY_TRY(shared);
    if (fchdir(own_folder.get()) != 0) return SystemError("enter the package's folder");
    if (session.start.alone) return BecomeGoProgram(argv, environment);
  }
  lock = FileDescriptor();
  const GoSession session = ASSAY_TRY(GoSession::Load(folder));
  if (session.pass != GoPass::kFeed) return Fail(ErrorCode::kUnavailable, "the start has failed");
  const int code = ASSAY_TRY(RunGoPackage(argv, UsersOwn(environment, session), session, nullptr));
  return code == 0 && !passed ? 1 : code;
}

}  // namespace

Result<int> RunGoPackageWithoutSession(std::span<const std::string> argv,
                                       const Environment& environment) {
  if (environment.contains(client::kSharingVariable) ||
      environment.contains(client::kPartialVariable))
    return RunAsOneSharedStart(argv, environment);
  return RunAsOwnStart(argv, environment);
}

}  // namespace assay
