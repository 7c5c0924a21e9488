#include "cli/embedded_run.h"

#include <csignal>

#include "base/event_loop.h"
#include "cli/run_reporter.h"
#include "execution/local/local_executor.h"
#include "formats/suite_settings.h"
#include "frameworks/registry.h"
#include "server/runner_routes.h"

namespace assay {
namespace {

Result<> ApplyOverrides(Suite& suite, const Options& options) {
  for (const auto& [key, value] : options.overrides) {
    const Result<> set = SetSuiteKey(suite, key, value, FrameworkNames());
    if (!set) return Invalid("{}: {}", FlagFor(key), set.error().message);
  }
  return CheckSuite(suite);
}

std::vector<int> CancellingSignals() {
  std::vector<int> signals = {SIGINT, SIGTERM};
  // Under nohup a hang-up is to be ignored.
  struct sigaction hang_up{};
  if (sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
    signals.push_back(SIGHUP);
  return signals;
}

Result<> DriveToTheEnd(EventLoop& loop, Platform& platform, LocalExecutor& executor,
                       RunReporter& reporter) {
  Result<> status;
  const auto step = [&] {
    if (status) status = platform.Reconcile();
    if (status) status = reporter.Update(platform.LiveRuns());
    if (!status || platform.Idle()) loop.Stop();
  };
  bool cancelling = false;
  for (const int signal : CancellingSignals()) {
    loop.OnSignal(signal, [&] {
      platform.CancelAll();
      if (std::exchange(cancelling, true)) {
        executor.KillAll();
      } else {
        reporter.Say("cancelling; a second Ctrl-C ends the tests at once");
      }
      step();
    });
  }
  loop.OnSignal(SIGCHLD, step);
  loop.Every(100ms, step);
  loop.Post(step);
  loop.Run();
  return status;
}

}  // namespace

Result<ExitCode> RunEmbedded(const Workspace& workspace, std::vector<Submission> submissions,
                             const Options& options) {
  for (Submission& submission : submissions) ASSAY_TRY(ApplyOverrides(submission.suite, options));
  const Path runner = ASSAY_TRY(LocalExecutor::FindRunner());
  // First, so that no earlier report is left to be taken for this run's.
  RunReporter::Files files = ASSAY_TRY(RunReporter::CreateFiles(options));
  DataFolder data = ASSAY_TRY(workspace.OpenData());

  const SystemClock clock;
  RunReporter reporter(data, clock, std::move(files), options.json);
  EventLoop loop;
  LocalExecutor executor(runner, ASSAY_TRY(loop.ListenOnLoopback()));
  Platform platform(data, executor, clock, [&](const Run& run, const RunChanges& changes) {
    reporter.Observe(run, changes);
  });
  loop.Serve(RunnerRoutes(platform));

  for (const Submission& submission : submissions) ASSAY_TRY(platform.Check(submission));
  for (Submission& submission : submissions) ASSAY_TRY(platform.Submit(std::move(submission)));
  if (const Result<> driven = DriveToTheEnd(loop, platform, executor, reporter); !driven) {
    return Fail(ErrorCode::kUnavailable,
                "{}\nResults cannot be recorded, so the run is incomplete.",
                driven.error().message);
  }
  return reporter.Finish();
}

}  // namespace assay
