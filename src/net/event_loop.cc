#include "net/event_loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <list>

namespace assay {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

void Repeat(asio::steady_timer& timer, Duration period, std::function<void()> task) {
  timer.expires_after(period);
  timer.async_wait([&timer, period, task = std::move(task)](error_code) {
    task();
    Repeat(timer, period, task);
  });
}

void Await(asio::signal_set& signals, std::function<void()> task) {
  signals.async_wait([&signals, task = std::move(task)](error_code, int) {
    task();
    Await(signals, task);
  });
}

}  // namespace

struct EventLoop::State {
  asio::io_context context{1};
  std::list<asio::steady_timer> timers;
  std::list<asio::signal_set> signals;
  std::vector<std::function<void()>> when_drained;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::Every(Duration period, std::function<void()> task) {
  Repeat(state_->timers.emplace_back(state_->context), period, std::move(task));
}

void EventLoop::OnSignal(int signal, std::function<void()> task) {
  Await(state_->signals.emplace_back(state_->context, signal), std::move(task));
}

void EventLoop::Post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

void EventLoop::WhenDrained(std::function<void()> task) {
  state_->when_drained.push_back(std::move(task));
}

void EventLoop::Run() {
  // Bounded, since under a flood of other requests the loop never runs dry.
  constexpr int kMostHandlers = 1000;
  asio::io_context& context = state_->context;
  while (context.run_one() > 0) {
    while (!state_->when_drained.empty() && !context.stopped()) {
      for (int handled = 0; handled < kMostHandlers && context.poll_one() > 0;) ++handled;
      for (const auto& task : std::exchange(state_->when_drained, {})) task();
    }
  }
}

void EventLoop::Stop() { state_->context.stop(); }

asio::io_context& EventLoop::context() { return state_->context; }

}  // namespace assay
