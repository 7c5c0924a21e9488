#include "base/http_client.h"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/url/parse.hpp>

namespace assay {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

struct HttpClient::State {
  std::string authority;
  tcp::endpoint endpoint;
  asio::io_context context{1};
  tcp::socket socket{context};
};

HttpClient::HttpClient() : state_(std::make_unique<State>()) {}
HttpClient::~HttpClient() = default;

Result<std::unique_ptr<HttpClient>> HttpClient::Create(const std::string& url) {
  const auto parsed = boost::urls::parse_uri(url);
  error_code error;
  const auto address = asio::ip::make_address(parsed ? parsed->host_address() : "", error);
  if (error || parsed->scheme() != "http") {
    return Invalid("'{}' is not a URL such as http://127.0.0.1:8080", url);
  }
  std::unique_ptr<HttpClient> client(new HttpClient());
  client->state_->authority = std::string_view(parsed->encoded_host_and_port());
  client->state_->endpoint = {address, parsed->port_number()};
  return client;
}

Result<HttpResponse> HttpClient::Send(const HttpRequest& request, Duration timeout) {
  http::request<http::string_body> message;
  message.method_string(request.method);
  message.target(request.target);
  message.set(http::field::host, state_->authority);
  message.set(http::field::authorization, "Bearer " + request.bearer_token);
  message.set(http::field::content_type, "application/json");
  message.body() = request.body;
  message.prepare_payload();

  const auto deadline = std::chrono::steady_clock::now() + timeout;
  tcp::socket& socket = state_->socket;
  error_code error;
  const auto done = [&error](error_code outcome, auto...) { error = outcome; };
  const auto await = [&] {
    state_->context.restart();
    state_->context.run_until(deadline);
    if (state_->context.stopped()) return;
    socket.cancel();
    state_->context.run();
    error = asio::error::timed_out;
  };

  if (!socket.is_open()) {
    socket.async_connect(state_->endpoint, done);
    await();
    if (!error) error = socket.set_option(tcp::no_delay(true), error);
  }
  if (!error) {
    http::async_write(socket, message, done);
    await();
  }
  boost::beast::flat_buffer buffer;
  buffer.reserve(64U << 10U);
  http::response_parser<http::string_body> parser;
  parser.body_limit(1U << 30U);
  if (!error) {
    http::async_read(socket, buffer, parser, done);
    await();
  }
  if (error || !parser.keep_alive()) socket = tcp::socket(state_->context);
  if (error) {
    return Fail(ErrorCode::kUnavailable, "no answer from {}: {}", state_->authority,
                error.message());
  }
  return HttpResponse{.status = parser.get().result_int(), .body = std::move(parser.get().body())};
}

}  // namespace assay
