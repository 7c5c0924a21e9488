#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <thread>

#include "base/process.h"
#include "base/thread_pool.h"
#include "runner/trace/interpreter.h"
#include "runner/trace/trace_log.h"

namespace assay::trace {

// Starts processes under a seccomp filter, and logs what they and their descendants do.
//
// One thread has the filter and starts the processes, which inherit it. Another answers the kernel.
// Once this is destroyed, a process that is still alive can open no file.
class Tracer {
 public:
  // Fails, with the reason, where tracing is not possible.
  static Result<std::unique_ptr<Tracer>> Create(reuse::Places places);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;
  ~Tracer();

  Result<pid_t> Spawn(const ProcessSpec& spec);
  // How many events there have been.
  [[nodiscard]] Id Now() const { return events_; }
  std::string Unprivileged();

  // Calls `read` with the log. Traced processes wait meanwhile.
  template <typename F>
  auto WithLog(const F& read) {
    const std::scoped_lock lock(mutex_);
    return read(std::as_const(log_));
  }

 private:
  explicit Tracer(reuse::Places places) : log_(std::move(places)) {}

  template <typename F>
  auto InFilteredThread(F work);
  void Serve();

  std::mutex mutex_;  // Guards these two.
  TraceLog log_;
  Interpreter interpreter_{log_};
  std::atomic<Id> events_ = 0;
  std::atomic<bool> stopping_ = false;
  FileDescriptor listener_;
  pid_t filtered_id_ = 0;
  ThreadPool filtered_{1};
  std::thread server_;
};

}  // namespace assay::trace
