#include "runner/command/adapter_socket.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "base/words.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

// Native results are a framework's own data, such as an error with its causes.
constexpr std::size_t kMaxDepth = 256;

sockaddr_un AddressOf(const Path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  path.native().copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

bool WaitsItsTurn(const Message& message) {
  return IsAmong(message.type, {"start", "compare", "list", "take", "done", "exit", "close", "end",
                                "flush", "recall", kHangUp});
}

}  // namespace

std::vector<std::string> TextsAt(const json::value& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const json::value& item : ItemsAt(object, key)) {
    if (item.is_string()) texts.emplace_back(item.get_string());
  }
  return texts;
}

Result<FileDescriptor> ConnectTo(const Path& socket) {
  FileDescriptor own(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = AddressOf(socket);
  if (connect(own.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return SystemError("connect to " + socket.native());
  return own;
}

Result<AdapterSocket> AdapterSocket::Listen(const Path& path) {
  AdapterSocket own;
  own.listener_ = FileDescriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const sockaddr_un address = AddressOf(path);
  if (bind(own.listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      listen(own.listener_.get(), SOMAXCONN) != 0) {
    return SystemError("listen on " + path.native());
  }
  return own;
}

std::vector<pollfd> AdapterSocket::Sources() const {
  std::vector<pollfd> sources = {{.fd = listener_.get(), .events = POLLIN}};
  for (const auto& [number, peer] : peers_) {
    sources.push_back({.fd = peer.socket.get(), .events = POLLIN});
    if (!peer.unsent.empty()) sources.push_back({.fd = peer.socket.get(), .events = POLLOUT});
  }
  return sources;
}

void AdapterSocket::Receive(const std::function<void(const Message&)>& handle) {
  const auto handle_first = [&](Peer& peer) {
    const Message message = std::move(peer.messages.front());
    peer.messages.pop_front();
    handle(message);
  };
  ReadAll();
  while (true) {
    // The read after a call has arrived sees all that was written before that call.
    std::vector<int> calling;
    for (const auto& [number, peer] : peers_) {
      if (std::ranges::any_of(peer.messages, WaitsItsTurn)) calling.push_back(number);
    }
    if (!calling.empty()) ReadAll();
    for (auto& [number, peer] : peers_) {
      while (!peer.messages.empty() && !WaitsItsTurn(peer.messages.front())) handle_first(peer);
    }
    const auto has_more = [](const auto& entry) { return !entry.second.messages.empty(); };
    if (std::ranges::none_of(peers_, has_more)) break;
    for (const int number : calling) handle_first(peers_.at(number));
  }
  std::erase_if(peers_, [](const auto& entry) { return entry.second.ended; });
}

void AdapterSocket::ReadAll() {
  for (int accepted = 0; (accepted = accept4(listener_.get(), nullptr, nullptr,
                                             SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
    ucred credentials{};
    socklen_t size = sizeof credentials;
    getsockopt(accepted, SOL_SOCKET, SO_PEERCRED, &credentials, &size);
    peers_[++connections_] = {.socket = FileDescriptor(accepted), .pid = credentials.pid};
  }
  for (auto& [number, peer] : peers_) {
    Send(peer);
    Read(number, peer);
  }
}

void AdapterSocket::Read(int number, Peer& peer) {
  // A peer that never pauses must not keep the runner from its timeouts.
  constexpr int kMostChunks = 64;
  std::array<char, 64U << 10U> chunk;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (int round = 0; round < kMostChunks && !peer.ended; ++round) {
    const ssize_t size = TEMP_FAILURE_RETRY(read(peer.socket.get(), chunk.data(), chunk.size()));
    if (size < 0 && errno == EAGAIN) return;
    if (size <= 0) {
      // Half a line is what a killed process leaves, and its exit tells more.
      peer.messages.push_back(
          {.connection = number, .peer = peer.pid, .type = std::string(kHangUp)});
      peer.ended = true;
      return;
    }
    const std::size_t searched = peer.unread.size();
    peer.unread.append(chunk.data(), size);
    std::size_t start = 0;
    for (std::size_t end = peer.unread.find('\n', searched); end != std::string::npos;
         start = end + 1, end = peer.unread.find('\n', start)) {
      Parse(number, peer, std::string_view(peer.unread).substr(start, end - start));
    }
    peer.unread.erase(0, start);
    if (std::ssize(peer.unread) > kMaxListingRequestBytes)
      Parse(number, peer, std::exchange(peer.unread, {}).substr(0, 1));
  }
}

void AdapterSocket::Parse(int number, Peer& peer, std::string_view line) {
  if (Trim(line).empty()) return;
  json::parse_options options;
  options.max_depth = kMaxDepth;
  options.allow_invalid_utf8 = true;  // Paths and output are bytes.
  json::error_code error;
  Message message{
      .connection = number, .peer = peer.pid, .body = json::parse(line, error, {}, options)};
  message.type = TextAt(message.body, "type");
  if (message.type == "peer") {
    // The bridge speaks for the process that started it.
    peer.pid = static_cast<pid_t>(IntegerAt(message.body, "pid"));
    return;
  }
  if (message.type.empty()) {
    message.type = kUnreadable;
    message.body = Clip(line, 200);
  }
  peer.messages.push_back(std::move(message));
}

void AdapterSocket::Reply(const Message& call, json::object reply) {
  const auto peer = peers_.find(call.connection);
  if (peer == peers_.end()) return;
  if (const json::value& id = ValueAt(call.body, "id"); !id.is_null()) reply["id"] = id;
  peer->second.unsent.append(JsonText(reply)).push_back('\n');
  Send(peer->second);
}

void AdapterSocket::Send(Peer& peer) {
  if (peer.unsent.empty()) return;
  const ssize_t sent =
      send(peer.socket.get(), peer.unsent.data(), peer.unsent.size(), MSG_NOSIGNAL);
  if (sent >= 0) peer.unsent.erase(0, sent);
  if (sent < 0 && errno != EAGAIN && errno != EINTR) peer.unsent.clear();
}

}  // namespace assay
