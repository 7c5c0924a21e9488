#pragma once

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ssl/context.hpp>
#include <memory>

#include "net/http_messages.h"

namespace assay {

using HttpSocket = boost::asio::basic_stream_socket<boost::asio::generic::stream_protocol,
                                                    boost::asio::io_context::executor_type>;

// Answers requests on the socket's loop, until either side closes it. `tls` may be null.
void ServeConnection(HttpSocket socket, std::shared_ptr<boost::asio::ssl::context> tls,
                     RequestHandler handler);

}  // namespace assay
