#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/clock.h"
#include "base/http.h"
#include "base/result.h"

namespace assay {

// Puts requests, timers and signals in order on the thread that calls Run.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  // Listens on a free loopback port, and returns the URL.
  Result<std::string> ListenOnLoopback();
  void Serve(HttpService service);
  void Every(Duration period, std::function<void()> task);
  void OnSignal(int signal, std::function<void()> task);
  void Post(std::function<void()> task);

  void Run();
  void Stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
