#pragma once

#include <poll.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/clock.h"
#include "base/process.h"
#include "runner/line_reader.h"

namespace assay {

enum class StopReason : std::uint8_t {
  kTestTimeout,
  kRunTimeout,
  kSignalled,  // By the platform, by the machine, or because the lease is lost.
  kGaveUp,
};

// Work that shares the supervisor's loop while a process runs.
class Watcher {
 public:
  virtual ~Watcher() = default;
  [[nodiscard]] virtual std::vector<pollfd> Sources() const = 0;
  [[nodiscard]] virtual TimePoint NextDeadline() const = 0;
  // Called at each turn, with the children that have ended since the last one.
  virtual void OnWake(const std::map<pid_t, ExitStatus>& ended) = 0;
};

// The runner's one event loop: it puts a process's output, its exit, signals and timeouts in order.
// Stopping is a sequence: signal the whole tree, keep reading through the grace period, then kill.
// Once it has stopped for any reason, it starts nothing more.
class Supervisor {
 public:
  // Call it before any other thread starts, since it blocks the signals that it handles.
  static Result<std::unique_ptr<Supervisor>> Create();
  Supervisor(FileDescriptor signals, LineReader output)
      : signals_(std::move(signals)), output_(std::move(output)) {}

  // `spec` gets its output descriptors here. The handlers may call the setters and Stop.
  Result<ExitStatus> Run(ProcessSpec spec, const Launch& streams, Watcher* watcher = nullptr);
  // Starts a process beside the one that is running, with the same output. The watcher sees it end.
  Result<pid_t> StartBeside(ProcessSpec spec);
  // Ends whatever the processes left behind.
  void EndTree(const LineHandler& on_output);

  // Run does this by itself. Other long work calls it, and then looks at `stopped`.
  void CheckSignalsAndTime();

  void KeepWhole(SecretMask secrets) { output_.KeepWhole(std::move(secrets)); }
  // Run starts its processes with this from now on. StartBeside does not.
  void SpawnWith(std::function<Result<pid_t>(const ProcessSpec&)> spawn) {
    spawn_ = std::move(spawn);
  }
  void SetRunDeadline(TimePoint deadline) { run_deadline_ = deadline; }
  void SetTestDeadline(std::optional<TimePoint> deadline) { test_deadline_ = deadline; }
  // For time in which the test was waiting on the runner.
  void ExtendTestDeadline(Duration by);
  void Stop(StopReason reason);
  [[nodiscard]] std::optional<StopReason> stopped() const { return stopped_; }
  // When the first signal came, even if it had already stopped for another reason.
  [[nodiscard]] std::optional<TimePoint> signalled() const { return signalled_; }
  // The process that Run is waiting for.
  [[nodiscard]] pid_t child() const { return child_; }
  [[nodiscard]] TimePoint Now() const { return clock_.Now(); }

 private:
  void Wait(std::vector<pollfd> sources, TimePoint until);
  [[nodiscard]] TimePoint NextDeadline() const;

  SteadyClock clock_;
  FileDescriptor signals_;
  LineReader output_;
  std::function<Result<pid_t>(const ProcessSpec&)> spawn_ = Spawn;
  pid_t child_ = 0;
  TimePoint run_deadline_ = TimePoint::max();
  std::optional<TimePoint> test_deadline_;
  std::optional<StopReason> stopped_;
  std::optional<TimePoint> signalled_;
  TimePoint grace_ends_;
};

}  // namespace assay
