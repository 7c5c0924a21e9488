#pragma once

#include <functional>
#include <string>

namespace assay {

struct HttpRequest {
  std::string method;
  std::string target;
  std::string bearer_token;
  std::string body;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;  // JSON; application/problem+json from status 400 on.
};

struct HttpService {
  // Asked before the body is read, so that a stranger cannot make the server hold one.
  std::function<std::size_t(const HttpRequest&)> body_limit;
  std::function<HttpResponse(const HttpRequest&)> handle;
};

}  // namespace assay
