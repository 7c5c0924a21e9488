#include "runner/attempt.h"

#include <algorithm>

#include "runner/artifacts.h"
#include "runner/caches.h"
#include "runner/data_files.h"
#include "runner/exit_reading.h"
#include "runner/provenance.h"
#include "runner/services.h"
#include "runner/shard_session.h"
#include "runner/source_fetch.h"
#include "runner/usage.h"

namespace assay {
namespace {

// Counted from a signal or the run's deadline. The platform kills a runner a little later, and the
// finish matters more than any file.
Duration TimeToUpload(const Suite& suite) {
  return kGracePeriod + (suite.artifacts.empty() ? 0s : 110s);
}

Finish FinishAfterStop(const Attempt& attempt, StopReason reason) {
  ExitReading reading = ReadExit({.stopped = reason}, {}, attempt.claim.suite);
  if (reading.suite_error) attempt.reporter.AddError(std::move(*reading.suite_error));
  return reading.finish.value_or(Finish());
}

Finish FinishAfterError(const Error& error) {
  return {.ending = error.code == ErrorCode::kInvalid ? Ending::kEnvironment : Ending::kLost,
          .message = error.message};
}

Result<> FetchSourceAndData(const Attempt& attempt) {
  if (const auto& source = attempt.claim.source) ASSAY_TRY(FetchSource(*source, attempt));
  return ProvideData(attempt);
}

}  // namespace

Finish PerformAttempt(const Attempt& attempt) {
  Supervisor& supervisor = attempt.supervisor;
  supervisor.KeepWhole(attempt.reporter.mask());
  const TimePoint start = supervisor.Now();
  const TimePoint deadline = start + attempt.claim.time_left;
  supervisor.SetRunDeadline(deadline);
  if (const auto& reason = attempt.site.unlimited_because()) {
    attempt.reporter.Note("the memory limit is not enforced on this machine: " + *reason);
  }
  attempt.files.InterruptWhen([&supervisor] {
    supervisor.CheckSignalsAndTime();
    return supervisor.stopped().has_value();
  });
  const auto end_processes = [&] {
    supervisor.SetTestDeadline(std::nullopt);
    supervisor.CheckSignalsAndTime();
    const std::optional<StopReason> stopped = supervisor.stopped();
    supervisor.EndTree([&](std::string_view line) { attempt.reporter.log().AddLine(line); });
    return stopped;
  };

  const Artifacts artifacts(attempt);
  Caches caches(attempt);
  if (const Result<> fetched = FetchSourceAndData(attempt); !fetched) {
    const auto stopped = end_processes();
    return stopped ? FinishAfterStop(attempt, *stopped) : FinishAfterError(fetched.error());
  }
  ReportProvenance(attempt);
  if (attempt.claim.source) caches.Restore();

  ShardServices services(attempt);
  std::unique_ptr<reuse::ReuseSession> reuse;
  Finish finish{.ending = Ending::kEnvironment};
  if (auto unready = services.Start()) {
    finish.message = std::move(*unready);
    if (const auto reason = supervisor.stopped()) finish = FinishAfterStop(attempt, *reason);
  } else {
    reuse = reuse::ReuseSession::Begin(attempt);
    finish = ShardSession(attempt, services, reuse.get()).Perform();
  }
  const bool stopped = end_processes().has_value();
  finish.used = MeasureUse(supervisor.Now() - start, attempt.site.memory_group());
  // A server comes back after a restart. A command that has died, which is one cause of a signal,
  // does not.
  if (supervisor.signalled() && !attempt.claim.source) attempt.uplink.StopPersisting();

  attempt.files.InterruptWhen([&attempt, &supervisor, deadline] {
    supervisor.CheckSignalsAndTime();
    const TimePoint due = std::min(deadline, supervisor.signalled().value_or(deadline));
    return attempt.uplink.lost() || supervisor.Now() > due + TimeToUpload(attempt.claim.suite);
  });
  if (reuse && finish.ending == Ending::kDone && !supervisor.signalled()) reuse->Store();
  services.KeepLogs();
  artifacts.Upload();
  if ((attempt.claim.shard == 0 || finish.closed) && finish.ending == Ending::kDone && !stopped)
    caches.SaveMissed();
  return finish;
}

}  // namespace assay
