#pragma once

#include <functional>
#include <memory>

#include "base/clock.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace assay {

// Puts requests, timers and signals in order on the thread that calls Run.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  void Every(Duration period, std::function<void()> task);
  void OnSignal(int signal, std::function<void()> task);
  // The only call that is safe from any thread.
  void Post(std::function<void()> task);
  // Runs it once the requests that have arrived so far have been read.
  void WhenDrained(std::function<void()> task);
  void Run();
  void Stop();

  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
