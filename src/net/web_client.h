#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/files.h"

namespace assay {

struct WebOptions {
  std::string ca_file;  // Trusted beside the system's.
  std::string proxy;    // Empty: as the usual variables say.
  std::string no_proxy;
};

// For AWS Signature Version 4.
struct AwsSigner {
  std::string region;
  std::string service;
  std::string key_id;
  std::string secret_key;
};

struct WebRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // "Name: value"
  std::string body;
  Path body_file;  // Sent in place of `body`.
  Path save_to;    // Takes the body of a 2xx answer in place of memory.
  // It gives up after so long with no progress.
  Duration patience = 30s;
  std::optional<AwsSigner> signer;
};

struct WebResponse {
  int status = 0;
  std::string body;
};

// Outgoing HTTP and HTTPS, over kept-alive connections. It follows no redirect. For one thread at
// a time.
class WebClient {
 public:
  explicit WebClient(WebOptions options);
  ~WebClient();

  // Fails with kUnavailable when no answer came, though the server may have acted; and with
  // kInvalid when trying again cannot help, as with a bad URL or a certificate that is not trusted.
  Result<WebResponse> Send(const WebRequest& request);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// For one part of a path or a query.
std::string PercentEncode(std::string_view text);

}  // namespace assay
