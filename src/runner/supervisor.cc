#include "runner/supervisor.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace assay {
namespace {

constexpr std::size_t kMaxOutputLine = 256U << 10U;
constexpr std::size_t kMaxDataLine = 8 * kMaxTestIdBytes;

}  // namespace

Result<std::unique_ptr<Supervisor>> Supervisor::Create() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int signal : {SIGCHLD, SIGTERM, SIGINT, SIGHUP}) sigaddset(&handled, signal);
  pthread_sigmask(SIG_BLOCK, &handled, nullptr);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  FileDescriptor signals(signalfd(-1, &handled, SFD_CLOEXEC | SFD_NONBLOCK));
  if (signals.get() < 0) return SystemError("watch signals");
  AdoptOrphans();
  LineReader output = ASSAY_TRY(LineReader::Anonymous(kMaxOutputLine));
  return std::make_unique<Supervisor>(std::move(signals), std::move(output));
}

Result<ExitStatus> Supervisor::Run(ProcessSpec spec, const Launch& streams, Watcher* watcher) {
  CheckSignalsAndTime();
  if (stopped_) return ExitStatus{.signal = SIGTERM};

  LineReader data = ASSAY_TRY(LineReader::Anonymous(kMaxDataLine));
  spec.stdout_fd = streams.on_data ? data.write_fd() : output_.write_fd();
  spec.stderr_fd = output_.write_fd();
  spec.signal_when_orphaned = SIGKILL;
  child_ = ASSAY_TRY(spawn_(spec));

  while (true) {
    const bool watching = watcher != nullptr && !stopped_;
    std::vector<pollfd> sources = watching ? watcher->Sources() : std::vector<pollfd>();
    sources.push_back({.fd = data.read_fd(), .events = POLLIN});
    Wait(std::move(sources),
         std::min(NextDeadline(), watching ? watcher->NextDeadline() : TimePoint::max()));
    // What the process has written comes before any timeout.
    output_.Read(streams.on_output);
    data.Read(streams.on_data);
    CheckSignalsAndTime();
    const auto ended = ReapChildren();
    if (watcher != nullptr && !stopped_) watcher->OnWake(ended);
    if (const auto status = ended.find(child_); status != ended.end()) {
      // A shell dies at the first signal, and what it started may still have something to say.
      if (stopped_) EndTree(streams.on_output);
      output_.Drain(streams.on_output);
      data.Drain(streams.on_data);

      return status->second;
    }
    if (stopped_ && Now() >= grace_ends_) KillDescendants();
  }
}

Result<pid_t> Supervisor::StartBeside(ProcessSpec spec) {
  spec.stdout_fd = spec.stderr_fd = output_.write_fd();
  spec.signal_when_orphaned = SIGKILL;
  return Spawn(spec);
}

void Supervisor::EndTree(const LineHandler& on_output) {
  Stop(StopReason::kGaveUp);
  while (Now() < grace_ends_ && SignalDescendants(0) > 0) {
    Wait({}, Now() + 50ms);
    output_.Read(on_output);
    CheckSignalsAndTime();
  }
  KillDescendants();
  ReapChildren();
  output_.Drain(on_output);
}

void Supervisor::ExtendTestDeadline(Duration by) {
  if (test_deadline_) *test_deadline_ += by;
}

void Supervisor::Stop(StopReason reason) {
  if (stopped_) return;
  stopped_ = reason;
  grace_ends_ = Now() + kGracePeriod;
  SignalDescendants(SIGTERM);
}

TimePoint Supervisor::NextDeadline() const {
  return stopped_ ? grace_ends_ : std::min(run_deadline_, test_deadline_.value_or(run_deadline_));
}

void Supervisor::Wait(std::vector<pollfd> sources, TimePoint until) {
  sources.push_back({.fd = signals_.get(), .events = POLLIN});
  sources.push_back({.fd = output_.read_fd(), .events = POLLIN});
  const Duration timeout = std::clamp<Duration>(until - Now(), 1ms, 60s);
  poll(sources.data(), sources.size(), static_cast<int>(Milliseconds(timeout)));
}

void Supervisor::CheckSignalsAndTime() {
  signalfd_siginfo received{};
  while (read(signals_.get(), &received, sizeof received) > 0) {
    if (received.ssi_signo == SIGCHLD) continue;
    if (!signalled_) signalled_ = Now();
    Stop(StopReason::kSignalled);
  }
  if (Now() >= run_deadline_) Stop(StopReason::kRunTimeout);
  if (test_deadline_ && Now() >= *test_deadline_) Stop(StopReason::kTestTimeout);
}

}  // namespace assay
