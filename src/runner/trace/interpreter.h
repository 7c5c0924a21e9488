#pragma once

#include <linux/seccomp.h>

#include <optional>
#include <string>
#include <unordered_map>

#include "base/clock.h"
#include "runner/trace/sockets.h"
#include "runner/trace/system_calls.h"
#include "runner/trace/trace_log.h"

namespace assay::trace {

// Turns system calls into a trace: finds the process that made each, and reads its arguments.
class Interpreter {
 public:
  explicit Interpreter(TraceLog& log) : log_(log), sockets_(log) {}

  // Returns the call's result, as 0 or an errno, or nothing if the kernel is to perform it.
  std::optional<int> Take(const seccomp_notif& notice);
  // Says that the runner itself has started this process.
  void Launched(pid_t pid);
  // A program that has not got the privileges that it would have without the filter, if any.
  [[nodiscard]] const std::string& unprivileged() const { return unprivileged_; }

 private:
  struct Thread {
    Id process = kNone;
    std::int64_t started = 0;
    TimePoint seen;
    int mutes = 0;
    bool has_executed = false;
  };
  struct Call {
    Caller caller;
    Thread& thread;
    const SystemCall& kind;
    const seccomp_data& data;
  };

  Thread* Identify(pid_t id);
  Id ProcessOf(pid_t pid);
  std::optional<int> Perform(const Call& call);
  std::optional<int> PerformOnPath(const Call& call, const std::string& path);
  std::optional<std::string> TextAt(const Call& call, int place);
  std::optional<std::string> BytesAt(const Call& call, std::uint64_t address, std::size_t size);
  // Makes a path absolute. It is empty for a descriptor that is no file.
  static std::string Locate(const Call& call, int folder, std::string path);
  void Open(const Call& call, const std::string& path, std::uint64_t flags);
  void RenameOrLink(const Call& call, const std::string& from);
  void Execute(const Call& call, const std::string& path);
  void UseSocket(const Call& call);
  void Lose(const Caller& caller, std::string reason);

  TraceLog& log_;
  Sockets sockets_;
  SteadyClock clock_;
  std::unordered_map<pid_t, Thread> threads_;
  std::string own_program_;
  std::string unprivileged_;
};

}  // namespace assay::trace
