#pragma once

#include <memory>
#include <string>

#include "base/clock.h"
#include "base/http.h"
#include "base/result.h"

namespace assay {

// One kept-alive connection, opened again after a failure. For one thread at a time.
class HttpClient {
 public:
  // `url` is http://ADDRESS:PORT, with a numeric address.
  static Result<std::unique_ptr<HttpClient>> Create(const std::string& url);
  ~HttpClient();

  // Fails with kUnavailable when no answer came; the server may have acted all the same.
  Result<HttpResponse> Send(const HttpRequest& request, Duration timeout);

 private:
  HttpClient();

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
