#include "adapters/client/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <mutex>
#include <thread>

#include "adapters/client/trace_marks.h"

namespace assay::client {
namespace {

constexpr std::size_t kMaxLineBytes = 16U << 20U;

struct Pipe {
  FileDescriptor read_end;
  FileDescriptor write_end;
};

Result<Pipe> MakePipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("create a pipe");
  return Pipe{.read_end = FileDescriptor(ends[0]), .write_end = FileDescriptor(ends[1])};
}

// Feeds a stream's handlers from a pipe. It holds both ends, so the pipe never reads as closed.
class StreamReader {
 public:
  StreamReader(const Stream& stream, Pipe pipe) : stream_(stream), pipe_(std::move(pipe)) {}

  [[nodiscard]] int read_fd() const { return pipe_.read_end.get(); }
  [[nodiscard]] int write_fd() const { return pipe_.write_end.get(); }

  // Takes what the pipe holds now.
  void Read() {
    int available = 0;
    if (read_fd() < 0 || ioctl(read_fd(), FIONREAD, &available) != 0 || available <= 0) return;
    std::string bytes(static_cast<std::size_t>(available), '\0');
    const ssize_t size = TEMP_FAILURE_RETRY(read(read_fd(), bytes.data(), bytes.size()));
    if (size <= 0) return;
    bytes.resize(static_cast<std::size_t>(size));
    if (stream_.on_bytes) stream_.on_bytes(bytes);
    if (stream_.on_line) SplitLines(bytes);
  }

  // Lets the pipe read as closed once no other process holds it.
  void CloseWriteEnd() { pipe_.write_end = FileDescriptor(); }

  // Gives a last line that has no newline.
  void FlushLine() {
    if (!partial_.empty()) stream_.on_line(std::exchange(partial_, {}));
  }

 private:
  void SplitLines(std::string_view bytes) {
    for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos;) {
      partial_.append(bytes.substr(0, end));
      if (partial_.ends_with('\r')) partial_.pop_back();
      stream_.on_line(partial_);
      partial_.clear();
      bytes.remove_prefix(end + 1);
    }
    partial_.append(bytes);
    if (partial_.size() > kMaxLineBytes) FlushLine();
  }

  const Stream& stream_;
  Pipe pipe_;
  std::string partial_;
};

Result<Pipe> PipeFor(const Stream& stream) {
  return stream.on_line || stream.on_bytes ? MakePipe() : Pipe();
}

Result<Pipe> ChannelAt(const Path& path) {
  if (path.empty()) return Pipe();
  ASSAY_TRY(MakeNamedPipe(path));
  // Linux opens both ends at once, without waiting for a writer.
  return Pipe{.read_end = ASSAY_TRY(OpenFile(path, O_RDWR))};
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& one) { return one.data(); });
  return pointers;
}

// What a child needs until it becomes its program. It may allocate nothing.
struct Launching {
  const char* program = nullptr;
  char* const* argv = nullptr;
  char* const* envp = nullptr;
  const char* folder = nullptr;  // Empty for the current one.
  const char* marks = nullptr;   // The path that stands for them, if there are any.
  int output = -1;
  int errors = -1;
  int failure = -1;  // It gets the errno, if the program cannot start.
  pid_t parent = 0;
};

[[noreturn]] void BecomeProgram(const Launching& child) {
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (child.marks != nullptr) static_cast<void>(access(child.marks, F_OK));
  if (getppid() == child.parent && (*child.folder == '\0' || chdir(child.folder) == 0) &&
      (child.output < 0 || dup2(child.output, STDOUT_FILENO) >= 0) &&
      (child.errors < 0 || dup2(child.errors, STDERR_FILENO) >= 0)) {
    execvpe(child.program, child.argv, child.envp);
  }
  const int number = errno;
  _exit(write(child.failure, &number, sizeof number) < 0 ? 126 : 127);
}

// Starts the child without copying this process's memory, which nextest would pay for in every
// test. posix_spawn does the same, but cannot ask for a signal at the parent's death.
[[gnu::noinline]] pid_t Spawn(const Launching& launching) {
  // NOLINTBEGIN(*vfork, *Vfork, *-unsafe-functions)
  const pid_t child = vfork();
  if (child == 0) BecomeProgram(launching);
  // NOLINTEND(*vfork, *Vfork, *-unsafe-functions)
  return child;
}

// A negative `output` or `errors` leaves that stream as it is.
Result<pid_t> Launch(const ChildSpec& spec, int output, int errors) {
  const std::string& name = spec.argv.front();
  const auto program =
      spec.program.empty() ? FindProgram(name, spec.environment, ".") : spec.program;
  if (!program) return Invalid("cannot start {}: it is not on the PATH", name);
  std::vector<std::string> words = spec.argv;
  std::vector<std::string> variables;
  variables.reserve(spec.environment.size());
  for (const auto& [key, value] : spec.environment) {
    variables.push_back(Format("{}={}", key, value));
  }
  const std::vector<char*> argv = Pointers(words);
  const std::vector<char*> envp = Pointers(variables);

  const std::string marks = MarkPath(spec.marks);
  Pipe failure = ASSAY_TRY(MakePipe());
  const pid_t child = Spawn({.program = program->c_str(),
                             .argv = argv.data(),
                             .envp = envp.data(),
                             .folder = spec.folder.c_str(),
                             .marks = spec.marks.empty() ? nullptr : marks.c_str(),
                             .output = output,
                             .errors = errors,
                             .failure = failure.write_end.get(),
                             .parent = getpid()});
  if (child < 0) return SystemError("start " + name);
  failure.write_end = FileDescriptor();
  int number = 0;
  if (TEMP_FAILURE_RETRY(read(failure.read_end.get(), &number, sizeof number)) <= 0) return child;
  waitpid(child, nullptr, 0);
  errno = number;
  return Invalid("{}", SystemError("start " + name).error().message);
}

// Gives a descriptor that can be read once a child has ended. It leaves the child to be collected,
// so that the process id stays taken while a handler may still name it.
class EndWatch {
 public:
  // Some sandboxes have no pidfd, and a thread then waits and writes to `spare`.
  EndWatch(pid_t child, const Pipe& spare)
      : process_(static_cast<int>(syscall(SYS_pidfd_open, child, 0))), fd_(process_.get()) {
    if (fd_ >= 0) return;
    fd_ = spare.read_end.get();
    waiter_ = std::jthread([child, ended = spare.write_end.get()] {
      siginfo_t ignored;
      TEMP_FAILURE_RETRY(waitid(P_PID, static_cast<id_t>(child), &ignored, WEXITED | WNOWAIT));
      TEMP_FAILURE_RETRY(write(ended, "x", 1));
    });
  }

  [[nodiscard]] int fd() const { return fd_; }

 private:
  FileDescriptor process_;
  int fd_;
  std::jthread waiter_;
};

void RelayLeftovers(StreamReader& output, StreamReader& errors) {
  output.CloseWriteEnd();
  errors.CloseWriteEnd();
  std::array<pollfd, 2> watched{
      {{.fd = output.read_fd(), .events = POLLIN}, {.fd = errors.read_fd(), .events = POLLIN}}};
  const auto any_is_open = [&](int timeout) {
    poll(watched.data(), watched.size(), timeout);
    output.Read();
    errors.Read();
    for (pollfd& pipe : watched) {
      if ((pipe.revents & POLLHUP) != 0) pipe.fd = -1;
    }
    return watched[0].fd >= 0 || watched[1].fd >= 0;
  };
  if (!any_is_open(0) || fork() != 0) return;
  while (any_is_open(-1)) {
  }
  _exit(0);
}

void Print(int descriptor, std::string_view bytes) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  while (!bytes.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
    if (written >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (pollfd room{.fd = descriptor, .events = POLLOUT};
               errno != EAGAIN || poll(&room, 1, -1) < 0) {
      return;
    }
  }
}

}  // namespace

Result<ExitStatus> RunChild(const ChildSpec& spec) {
  StreamReader output(spec.output, ASSAY_TRY(PipeFor(spec.output)));
  StreamReader errors(spec.errors, ASSAY_TRY(PipeFor(spec.errors)));
  StreamReader data(spec.data, ASSAY_TRY(ChannelAt(spec.channel)));
  const Pipe ended = ASSAY_TRY(MakePipe());
  const pid_t child = ASSAY_TRY(
      Launch(spec, output.write_fd(), spec.merge_errors ? STDOUT_FILENO : errors.write_fd()));
  if (spec.on_start) spec.on_start(child);

  {
    const EndWatch watch(child, ended);
    std::array<pollfd, 4> watched{{{.fd = watch.fd(), .events = POLLIN},
                                   {.fd = output.read_fd(), .events = POLLIN},
                                   {.fd = errors.read_fd(), .events = POLLIN},
                                   {.fd = data.read_fd(), .events = POLLIN}}};
    while (watched.front().revents == 0) {
      poll(watched.data(), watched.size(), -1);
      for (StreamReader* reader : {&output, &errors, &data}) reader->Read();
    }
  }
  if (spec.relays_leftovers) RelayLeftovers(output, errors);
  for (StreamReader* reader : {&output, &errors, &data}) reader->FlushLine();

  int status = 0;
  if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) {
    return SystemError("wait for " + spec.argv.front());
  }
  return WIFSIGNALED(status) ? ExitStatus{.signal = WTERMSIG(status)}
                             : ExitStatus{.code = WEXITSTATUS(status)};
}

Result<ProcessOutput> CaptureChild(ChildSpec spec) {
  ProcessOutput transcript;
  spec.output.on_bytes = [&](std::string_view bytes) { transcript.output += bytes; };
  spec.errors.on_bytes = [&](std::string_view bytes) { transcript.errors += bytes; };
  transcript.status = ASSAY_TRY(RunChild(spec));
  return transcript;
}

void PrintOutput(std::string_view bytes) { Print(STDOUT_FILENO, bytes); }

void PrintErrors(std::string_view bytes) { Print(STDERR_FILENO, bytes); }

int ShellCode(const ExitStatus& status) {
  constexpr int kShellSignalBase = 128;
  return status.signal == 0 ? status.code : kShellSignalBase + status.signal;
}

int ExitLike(const ExitStatus& status) {
  if (status.signal != 0) {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    static_cast<void>(std::signal(status.signal, SIG_DFL));
    static_cast<void>(raise(status.signal));
  }
  return ShellCode(status);
}

}  // namespace assay::client
