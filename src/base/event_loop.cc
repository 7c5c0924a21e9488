#include "base/event_loop.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <list>
#include <optional>

namespace assay {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(tcp::socket socket, const HttpService& service)
      : socket_(std::move(socket)), service_(service) {
    buffer_.reserve(64U << 10U);
  }

  void ReadHeader() {
    parser_ = std::make_unique<http::request_parser<http::string_body>>();
    parser_->body_limit(std::numeric_limits<std::uint64_t>::max());
    http::async_read_header(socket_, buffer_, *parser_, Then(&Connection::ReadBody));
  }

 private:
  std::function<void(error_code, std::size_t)> Then(void (Connection::*step)()) {
    return [self = shared_from_this(), step](error_code error, std::size_t) {
      if (!error) (*self.*step)();
    };
  }

  void ReadBody() {
    constexpr std::string_view kScheme = "Bearer ";
    const auto& header = parser_->get();
    const std::string_view authorization = header[http::field::authorization];
    request_ = {.method = header.method_string(), .target = header.target()};
    if (authorization.starts_with(kScheme)) {
      request_.bearer_token = authorization.substr(kScheme.size());
    }
    const std::size_t limit = service_.body_limit(request_);
    if (parser_->content_length().value_or(0) > limit) {
      Send({.status = 413,
            .body = Format(R"({{"status":413,"detail":"the body is over {} bytes"}})", limit)},
           false);
      return;
    }
    parser_->body_limit(limit);
    http::async_read(socket_, buffer_, *parser_, Then(&Connection::Answer));
  }

  void Answer() {
    request_.body = std::move(parser_->get().body());
    Send(service_.handle(std::exchange(request_, {})), parser_->keep_alive());
  }

  void Send(HttpResponse answer, bool keep_alive) {
    response_ = {};
    response_.result(answer.status);
    response_.set(http::field::content_type,
                  answer.status < 400 ? "application/json" : "application/problem+json");
    response_.keep_alive(keep_alive);
    response_.body() = std::move(answer.body);
    response_.prepare_payload();
    http::async_write(socket_, response_,
                      Then(keep_alive ? &Connection::ReadHeader : &Connection::Close));
  }

  void Close() { socket_ = tcp::socket(socket_.get_executor()); }

  tcp::socket socket_;
  const HttpService& service_;
  boost::beast::flat_buffer buffer_;
  std::unique_ptr<http::request_parser<http::string_body>> parser_;
  HttpRequest request_;
  http::response<http::string_body> response_;
};

void Accept(tcp::acceptor& acceptor, const HttpService& service) {
  acceptor.async_accept([&](error_code error, tcp::socket socket) {
    if (!error && !socket.set_option(tcp::no_delay(true), error)) {
      std::make_shared<Connection>(std::move(socket), service)->ReadHeader();
    }
    Accept(acceptor, service);
  });
}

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
  HttpService service;
  asio::io_context context{1};
  tcp::acceptor acceptor{context};
  std::list<asio::steady_timer> timers;
  std::list<asio::signal_set> signals;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

Result<std::string> EventLoop::ListenOnLoopback() try {
  state_->acceptor = tcp::acceptor(state_->context, {asio::ip::address_v4::loopback(), 0});
  return Format("http://127.0.0.1:{}", state_->acceptor.local_endpoint().port());
} catch (const boost::system::system_error& error) {
  return Fail(ErrorCode::kUnavailable, "cannot listen on 127.0.0.1: {}", error.code().message());
}

void EventLoop::Serve(HttpService service) {
  state_->service = std::move(service);
  Accept(state_->acceptor, state_->service);
}

void EventLoop::Every(Duration period, std::function<void()> task) {
  Repeat(state_->timers.emplace_back(state_->context), period, std::move(task));
}

void EventLoop::OnSignal(int signal, std::function<void()> task) {
  Await(state_->signals.emplace_back(state_->context, signal), std::move(task));
}

void EventLoop::Post(std::function<void()> task) { asio::post(state_->context, std::move(task)); }

void EventLoop::Run() { state_->context.run(); }

void EventLoop::Stop() { state_->context.stop(); }

}  // namespace assay
