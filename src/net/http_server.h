#pragma once

#include <memory>
#include <string>

#include "net/event_loop.h"
#include "net/http_messages.h"

namespace boost::asio::ssl {
class context;
}

namespace assay {

using TlsIdentity = std::shared_ptr<boost::asio::ssl::context>;

Result<TlsIdentity> ReadTlsIdentity(const std::string& certificate_file,
                                    const std::string& key_file);

// Listens for as long as it lives. Connections that are open then go on until they close, so the
// handler must last as long as the loop runs.
class HttpServer {
 public:
  // `address` is HOST:PORT, where port 0 is any free one.
  static Result<std::unique_ptr<HttpServer>> OnPort(EventLoop& loop, const std::string& address,
                                                    RequestHandler handler);
  // Takes the place of whatever listened there.
  static Result<std::unique_ptr<HttpServer>> OnSocketFile(EventLoop& loop, const Path& file,
                                                          RequestHandler handler);
  ~HttpServer();

  // For the connections that open from now on. With null, they are plain.
  void UseTls(TlsIdentity identity);
  [[nodiscard]] std::string url() const;

 private:
  struct Listener;
  explicit HttpServer(std::shared_ptr<Listener> listener);

  std::shared_ptr<Listener> listener_;
};

}  // namespace assay
