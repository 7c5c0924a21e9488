#pragma once

#include <poll.h>
#include <sys/types.h>

#include <boost/json/value.hpp>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/files.h"

namespace assay {

inline constexpr int kAdapterProtocol = 1;

// A message from an adapter, with what is needed to answer it.
struct Message {
  int connection = 0;  // From 1, and never used again.
  pid_t peer = 0;      // The process at the other end.
  std::string type;    // kHangUp when the connection has closed, and kUnreadable for a bad line.
  boost::json::value body;
};

// Returns the texts in a list of a message. Any other item is left out.
std::vector<std::string> TextsAt(const boost::json::value& object, std::string_view key);

inline constexpr std::string_view kHangUp = "(hang-up)";
inline constexpr std::string_view kUnreadable = "(unreadable)";

// The runner's end of the adapter protocol's transport: lines of JSON on any number of connections.
// It never waits.
class AdapterSocket {
 public:
  static Result<AdapterSocket> Listen(const Path& path);

  [[nodiscard]] std::vector<pollfd> Sources() const;
  // Gives `handle` what has arrived. A call, or a hang-up, comes after all that was written on any
  // connection before it.
  void Receive(const std::function<void(const Message&)>& handle);
  // Answers a call, unless its connection has closed.
  void Reply(const Message& call, boost::json::object reply);

 private:
  struct Peer {
    FileDescriptor socket;
    pid_t pid = 0;
    std::string unread;
    std::string unsent;
    std::deque<Message> messages;
    bool ended = false;
  };

  void ReadAll();
  static void Read(int number, Peer& peer);
  static void Parse(int number, Peer& peer, std::string_view line);
  static void Send(Peer& peer);

  FileDescriptor listener_;
  std::map<int, Peer> peers_;
  int connections_ = 0;
};

Result<FileDescriptor> ConnectTo(const Path& socket);

}  // namespace assay
