#include "runner/trace/interpreter.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "base/process.h"
#include "base/text.h"
#include "base/words.h"
#include "runner/trace/marks.h"
#include "runner/trace/tracee.h"

namespace assay::trace {
namespace {

using reuse::EventKind;
using reuse::InputKind;
using Change = TraceLog::Change;

// A thread's id is not given out again sooner than this.
constexpr Duration kTimeToReuseAnId = 100ms;

template <typename T>
T FirstOf(const std::string& bytes) {
  T value{};
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

Change ChangeBy(Operation operation) {
  if (operation == Operation::kMakeSymlink) return Change::kMakeLink;
  if (operation == Operation::kRemove) return Change::kRemove;
  return operation == Operation::kModify ? Change::kModify : Change::kMake;
}

}  // namespace

Interpreter::Thread* Interpreter::Identify(pid_t id) {
  const TimePoint now = clock_.Now();
  const auto known = threads_.find(id);
  if (known != threads_.end() && now - std::exchange(known->second.seen, now) < kTimeToReuseAnId)
    return &known->second;
  const std::optional<ProcessInfo> info = InspectProcess(id);
  if (!info) return nullptr;
  if (known != threads_.end() && known->second.started == info->started) return &known->second;
  const std::optional<pid_t> pid = ProcessOfThread(id);
  if (!pid) return nullptr;

  Id process = *pid == id ? kNone : ProcessOf(*pid);
  if (process == kNone) {
    const Id parent =
        info->parent == getpid() || info->parent <= 1 ? kNone : ProcessOf(info->parent);
    reuse::Trace& trace = log_.trace();
    process = trace.processes.size();
    trace.processes.push_back(
        {.pid = *pid,
         .parent = parent,
         .first_event = static_cast<Id>(trace.events.size()),
         .execution = parent == kNone ? nullptr : trace.processes[parent].execution});
  }
  return &(threads_[id] = {.process = process, .started = info->started, .seen = now});
}

Id Interpreter::ProcessOf(pid_t pid) {
  const Thread* leader = Identify(pid);
  return leader == nullptr ? kNone : leader->process;
}

void Interpreter::Launched(pid_t pid) {
  if (const auto thread = threads_.find(pid); thread != threads_.end())
    log_.trace().processes[thread->second.process].launched = true;
}

std::optional<int> Interpreter::Take(const seccomp_notif& notice) {
  const auto id = static_cast<pid_t>(notice.pid);
  Thread* thread = Identify(id);
  if (thread == nullptr) return std::nullopt;  // It has been killed.
  const Caller caller{.process = thread->process, .thread = id, .muted = thread->mutes > 0};
  // The kernel opens a script's interpreter by itself.
  if (std::exchange(thread->has_executed, false)) {
    if (own_program_.empty()) own_program_ = ReadProcLink(getpid(), "exe");
    const std::string program = ReadProcLink(id, "exe");
    if (program.starts_with('/') && program != own_program_)
      log_.Read(caller, program, InputKind::kProgram);
  }
  const SystemCall* kind = FindSystemCall(notice.data.arch, notice.data.nr);
  if (kind != nullptr)
    return Perform({.caller = caller, .thread = *thread, .kind = *kind, .data = notice.data});
  Lose(caller, "runs a program for another kind of processor");
  return std::nullopt;
}

void Interpreter::Lose(const Caller& caller, std::string reason) {
  log_.AddInput(caller, InputKind::kNever, std::move(reason), EventKind::kOpaque);
}

std::optional<std::string> Interpreter::TextAt(const Call& call, int place) {
  std::optional<std::string> text = ReadText(call.caller.thread, call.data.args[place]);
  if (!text && errno != EFAULT && errno != ESRCH)
    Lose(call.caller, "has a process whose memory the runner may not read");
  return text;
}

std::optional<std::string> Interpreter::BytesAt(const Call& call, std::uint64_t address,
                                                std::size_t size) {
  std::optional<std::string> bytes = ReadBytes(call.caller.thread, address, size);
  if (!bytes && errno != EFAULT && errno != ESRCH)
    Lose(call.caller, "has a process whose memory the runner may not read");
  return bytes;
}

std::string Interpreter::Locate(const Call& call, int folder, std::string path) {
  const pid_t thread = call.caller.thread;
  std::string base;
  if (!path.starts_with('/')) {
    const int descriptor = folder < 0 ? AT_FDCWD : static_cast<int>(call.data.args[folder]);
    base = ReadProcLink(thread, descriptor == AT_FDCWD ? "cwd" : Format("fd/{}", descriptor));
  } else if (constexpr std::string_view kSelf = "/proc/self/"; path.starts_with(kSelf)) {
    // A path can lead through a process's folder or descriptor to any file.
    const std::size_t name = kSelf.size() + (path.starts_with("/proc/self/fd/") ? 3 : 0);
    const std::size_t end = path.find('/', name);
    if (end == std::string::npos) return path;
    base = ReadProcLink(thread, path.substr(kSelf.size(), end - kSelf.size()));
    if (base.empty()) return path;
    path.erase(0, end + 1);
  } else {
    return path;
  }
  if (!base.starts_with('/') || base.ends_with(" (deleted)")) return "";
  return path.empty() ? base : Format("{}/{}", base, path);
}

std::optional<int> Interpreter::Perform(const Call& call) {
  const Caller& caller = call.caller;
  const Operation operation = call.kind.operation;
  if (operation >= Operation::kBind && operation <= Operation::kSendMessage) {
    UseSocket(call);
  } else if (operation == Operation::kOpenRing) {
    // Node.js does the same work by plain calls where there is no io_uring.
    const Path program = ReadProcLink(caller.thread, "exe");
    if (IsAmong(program.filename().native(), {"node", "nodejs"})) return ENOSYS;
    Lose(caller, "uses io_uring, which hides what it reads");
  } else if (operation == Operation::kChangeMounts) {
    Lose(caller, "changes its view of the file system");
  } else if (operation == Operation::kList) {
    if (const std::string folder = caller.muted ? "" : Locate(call, call.kind.folder, "");
        !folder.empty())
      log_.Read(caller, folder, InputKind::kListing);
  } else if (const std::optional<std::string> path = TextAt(call, call.kind.path)) {
    return PerformOnPath(call, *path);
  }
  return std::nullopt;
}

std::optional<int> Interpreter::PerformOnPath(const Call& call, const std::string& path) {
  const Caller& caller = call.caller;
  const Operation operation = call.kind.operation;
  if (HoldsMarks(path)) {
    TakeMarks(path, caller, call.thread.mutes, log_);
    return operation == Operation::kProbe ? 0 : ENOENT;
  }
  const bool only_reads = operation == Operation::kExamine || operation == Operation::kProbe;
  if ((only_reads && caller.muted) || (path.empty() && operation != Operation::kExecute))
    return std::nullopt;
  const std::string first = Locate(call, call.kind.folder, path);
  if (first.empty()) return std::nullopt;
  switch (operation) {
    case Operation::kOpen:
      Open(call, first, call.data.args[call.kind.extra]);
      break;
    case Operation::kOpenHow:
      if (const auto how = BytesAt(call, call.data.args[call.kind.extra], sizeof(std::uint64_t)))
        Open(call, first, FirstOf<std::uint64_t>(*how));
      break;
    case Operation::kCreate:
      Open(call, first, O_WRONLY | O_CREAT | O_TRUNC);
      break;
    case Operation::kExamine:
    case Operation::kProbe:
      log_.Read(caller, first,
                operation == Operation::kProbe ? InputKind::kPresence : InputKind::kContent,
                EventKind::kExamine);
      break;
    case Operation::kExecute:
      Execute(call, first);
      break;
    case Operation::kRename:
    case Operation::kLink:
      RenameOrLink(call, first);
      break;
    default:
      log_.ProbeUnlessTemporary(caller, first);
      log_.Write(caller, first, ChangeBy(operation));
  }
  return std::nullopt;
}

void Interpreter::RenameOrLink(const Call& call, const std::string& from) {
  const bool has_folders = call.kind.folder >= 0;
  const std::optional<std::string> other = TextAt(call, has_folders ? 3 : 1);
  const std::string to = other ? Locate(call, has_folders ? 2 : -1, *other) : "";
  if (to.empty()) return;
  if (call.kind.operation == Operation::kRename) {
    log_.Rename(call.caller, from, to);
    return;
  }
  if (!call.caller.muted) log_.Read(call.caller, from, InputKind::kContent);
  log_.Write(call.caller, to, Change::kMakeLink);
}

void Interpreter::Open(const Call& call, const std::string& path, std::uint64_t flags) {
  const auto has = [flags](std::uint64_t flag) { return (flags & flag) == flag; };
  const std::uint64_t access = has(O_PATH) ? O_RDONLY : flags & O_ACCMODE;
  const bool is_fresh = has(O_CREAT | O_EXCL) || (has(O_TRUNC) && access != O_RDONLY);
  const Caller& caller = call.caller;
  if (has(O_TMPFILE)) return;
  // A program that reads itself, as for a backtrace, sees more than it needs to run.
  if (path == "/proc/self/exe" && !caller.muted) {
    const std::string program = ReadProcLink(caller.thread, "exe");
    if (program.starts_with('/') && program != own_program_)
      log_.Read(caller, program, InputKind::kContent);
  }
  if (has(O_CREAT | O_EXCL) || (!has(O_CREAT) && access != O_RDONLY))
    log_.ProbeUnlessTemporary(caller, path);
  if (!caller.muted && !is_fresh && access != O_WRONLY)
    log_.Read(caller, path, InputKind::kContent);
  if (access == O_RDONLY && !has(O_CREAT)) return;
  if (has(O_CREAT | O_EXCL)) {
    log_.Write(caller, path, Change::kMake);
  } else if (has(O_CREAT) || FileState::Of(path).exists()) {
    log_.Write(caller, path, is_fresh ? Change::kReplace : Change::kModify);
  }
}

void Interpreter::Execute(const Call& call, const std::string& path) {
  const pid_t thread = call.caller.thread;
  if (!call.caller.muted) log_.Read(call.caller, path, InputKind::kProgram);
  const FileState program = FileState::Of(path);
  if (!program.is_file()) return;
  if ((program.mode & (S_ISUID | S_ISGID)) != 0 && geteuid() != 0) unprivileged_ = path;
  auto arguments = ReadTexts(thread, call.data.args[call.kind.path + 1]);
  const auto variables = ReadTexts(thread, call.data.args[call.kind.path + 2]);
  if (!arguments || !variables) return;
  reuse::Execution execution{
      .program = path, .arguments = std::move(*arguments), .folder = ReadProcLink(thread, "cwd")};
  for (const std::string& variable : *variables) {
    if (const std::size_t equals = variable.find('='); equals != std::string::npos)
      execution.variables.emplace(variable.substr(0, equals), variable.substr(equals + 1));
  }
  log_.trace().processes[call.caller.process].execution =
      std::make_shared<const reuse::Execution>(std::move(execution));
  log_.trace().processes[call.caller.process].executed_at = log_.trace().events.size();
  call.thread.has_executed = true;
  call.thread.mutes = 0;
}

void Interpreter::UseSocket(const Call& call) {
  const auto descriptor = static_cast<int>(call.data.args[0]);
  if (call.kind.operation == Operation::kListen) {
    sockets_.Listen(call.caller, descriptor);
    return;
  }
  std::uint64_t address = 0;
  std::size_t size = 0;
  if (call.kind.operation != Operation::kSendMessage) {
    address = call.data.args[call.kind.extra];
    size = static_cast<socklen_t>(call.data.args[call.kind.extra + 1]);
  } else if (const auto head = BytesAt(call, call.data.args[1], sizeof(msghdr))) {
    address = reinterpret_cast<std::uint64_t>(FirstOf<msghdr>(*head).msg_name);
    size = FirstOf<msghdr>(*head).msg_namelen;
  }
  if (address == 0 || size < sizeof(sa_family_t)) return;
  const auto bytes = BytesAt(call, address, std::min(size, sizeof(sockaddr_storage)));
  if (!bytes) return;
  if (call.kind.operation == Operation::kBind) {
    sockets_.Bind(call.caller, descriptor, *bytes);
  } else {
    sockets_.Connect(call.caller, *bytes);
  }
}

}  // namespace assay::trace
