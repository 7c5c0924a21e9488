#include "adapters/go/go_controller.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "adapters/client/child.h"
#include "adapters/client/parent.h"
#include "adapters/client/trace_marks.h"
#include "adapters/go/go_build_output.h"
#include "adapters/go/go_hook.h"
#include "adapters/go/go_linking.h"
#include "adapters/go/go_reuse.h"
#include "adapters/go/go_sources.h"
#include "base/text.h"
#include "base/words.h"
#include "model/limits.h"

namespace assay {
namespace {

bool OutputAndErrorsAreOneFile() {
  struct stat output{};
  struct stat errors{};
  return fstat(STDOUT_FILENO, &output) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
         output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
}

bool DigestsGoPrograms(const GoSession& session) {
  return session.start.reuse && CanDigestGoPrograms(session.command);
}

std::vector<std::string> GoArgumentsFor(const GoSession& session, const Environment& environment) {
  const GoCommand& command = session.command;
  std::map<std::string, std::string, std::less<>> values = {{"exec", GoExecPath(environment)}};
  if (DigestsGoPrograms(session))
    values["toolexec"] = GoExecPath(environment).replace_filename(kGoToolStandIn);
  // Go would count a package's retries, and its wait for a shard, against one -timeout. The -exec
  // stand-in gives it to each process instead.
  if (ParseGoDuration(command.Value("timeout").value_or("0"))) values["timeout"] = "0";
  if (session.pass == GoPass::kShare && !command.Value("coverprofile").value_or("").empty())
    values["coverprofile"] = session.folder / "share.cover";
  // A go that was called by its full path has changed its folder already.
  if (!session.intercepted && command.Value("C")) values["C"] = ".";
  return command.With(values);
}

// Marks that a `go test` has failed under this gotestsum. Empty unless the parent is one that
// reruns failures.
Path GotestsumFailureMark(const Environment& environment) {
  const auto words = client::ParentArguments();
  const auto reruns = [](const std::string& word) { return word.starts_with("--rerun-fails"); };
  if (!words || !Join(*words, " ").contains("gotestsum") || std::ranges::none_of(*words, reruns))
    return {};
  const auto parent = client::ParentName();
  return parent ? GoHookRoot(environment) / ("gotestsum-" + *parent) : Path();
}

// A version manager's shim may look for go on the PATH in turn, and find the stand-in again. The
// second time round, the stand-ins leave the PATH.
Result<int> BecomeGo(const Path& go, std::span<const std::string> argv, Environment environment) {
  const std::string own = std::to_string(getpid());
  if (std::exchange(environment["ASSAY_GO_PASSED_ON"], own) == own) {
    std::vector<std::string> folders;
    for (const std::string_view folder : Split(environment["PATH"], ':')) {
      if (!folder.ends_with(kInterceptedFolder)) folders.emplace_back(folder);
    }
    environment["PATH"] = Join(folders, ":");
  }
  return Exec(go, argv, environment);
}

Result<int> RunGoTest(const Path& go, GoSession session, const Environment& environment,
                      client::Link& link) {
  ExitStatus status = ASSAY_TRY(RunGoPass(go, session, environment, link));
  const client::Closing closing = ASSAY_TRY(link.Close());
  if (session.pass == GoPass::kShare && closing.action == client::CloseAction::kFinish) {
    session.pass = GoPass::kFeed;
    ASSAY_TRY(session.SaveFeeds(closing));
    status = ASSAY_TRY(RunGoPass(go, session, environment, link));
  }
  const int code = closing.passed || !status.Is(0) ? client::ShellCode(status) : 1;
  ASSAY_TRY(link.End(code));
  return code;
}

}  // namespace

Result<ExitStatus> RunGoPass(const Path& go, const GoSession& session,
                             const Environment& environment, client::Link& link) {
  ASSAY_TRY(session.Save());
  GoBuildOutput build;
  std::string complaints;
  client::ChildSpec child{
      .argv = GoArgumentsFor(session, environment),
      .program = go,
      .environment = client::WithChanges(WithoutGoHook(environment), session.start.env),
      .merge_errors = OutputAndErrorsAreOneFile()};
  // Each package says what it depends on, and that is not what go reads to build them all.
  client::Mark(session.start, "ignore");
  std::jthread digesting;
  if (DigestsGoPrograms(session) && session.pass != GoPass::kFeed)
    digesting = ASSAY_TRY(StartDigestingGoSources(go, session, child.environment));
  child.environment[kGoSessionVariable] = session.folder;
  const auto hear = [&](std::string_view line) {
    build.OnEvent(line);
    AppendClipped(complaints, Format("{}\n", line), kMaxMessageBytes);
  };
  child.output.on_line = child.errors.on_line = hear;
  if (session.pass != GoPass::kShare) {
    child.output.on_bytes = client::PrintOutput;
    child.errors.on_bytes = client::PrintErrors;
  }
  const ExitStatus status = ASSAY_TRY(client::RunChild(child));
  if (status.Is(0) || session.pass == GoPass::kFeed) return status;

  // These do not wait for the command's exit code, which a pipe or a later step may hide.
  const std::vector<SuiteError> errors = build.Errors();
  for (const SuiteError& error : errors) link.AddError(error);
  if (status.signal != 0 || (errors.empty() && !session.HasFailed())) {
    link.AddError({.message = Format("go test {}: {}", status.Describe(), FirstLine(complaints)),
                   .output = complaints});
  }
  return status;
}

Result<int> GoStandIn(std::span<const std::string> argv) {
  const Environment environment = CurrentEnvironment();
  const std::optional<Path> go = FindRealProgram("go", environment);
  if (!go) return Fail(ErrorCode::kNotFound, "go is not on the PATH");
  // A makefile may put $(GOFLAGS) on the command line.
  std::vector<std::string> words(argv.begin(), argv.end());
  std::erase(words, GoExecFlag(environment));
  words.front() = "go";
  const Environment plain = WithoutGoHook(environment);
  const GoCommand command(words, GoFlagsIn(plain));
  // These start other programs, which may call go by its full path.
  if (IsAmong(command.verb(), {"run", "tool", "generate"}))
    return BecomeGo(*go, words, WithGoHook(environment));
  if (!command.RunsTests() || !environment.contains(kAdapterSocketVariable) ||
      GoExecPath(environment).empty()) {
    return BecomeGo(*go, words, plain);
  }
  // Assay has retried the failures, and its verdict on them stands.
  const Path failure_mark = GotestsumFailureMark(environment);
  if (!failure_mark.empty() && Exists(failure_mark)) return 1;

  client::Link link = ASSAY_TRY(client::Link::Connect(environment));
  const client::Start start = ASSAY_TRY(link.Open(GoStartRequest(plain), environment));
  if (start.alone) return BecomeGo(*go, words, plain);
  const GoSession session{.folder = start.scratch,
                          .start = start,
                          .command = command,
                          .pass = start.sharing ? GoPass::kShare : GoPass::kOnly};
  Result<int> code = RunGoTest(*go, session, environment, link);
  if (!code) link.RefuseFor(code.error());
  if (code != 0 && !failure_mark.empty()) ASSAY_TRY(WriteFile(failure_mark, ""));
  return code;
}

}  // namespace assay
