#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runner/trace/trace_log.h"

namespace assay::trace {

// Returns the inodes of the sockets that take connections or datagrams on a port of this machine.
// Empty if the kernel does not say.
std::optional<std::vector<std::uint64_t>> SocketsOnPort(int port);

// Follows who listens where, to tell whose socket a connection reaches.
class Sockets {
 public:
  explicit Sockets(TraceLog& log) : log_(log) {}

  // `address` is a sockaddr's bytes.
  void Bind(const Caller& caller, int descriptor, std::string_view address);
  void Listen(const Caller& caller, int descriptor);
  void Connect(const Caller& caller, std::string_view address);

 private:
  void ConnectByName(const Caller& caller, const std::string& name);
  void ConnectByPort(const Caller& caller, int port, const std::string& shown);
  void Reach(const Caller& caller, std::optional<Id> listener, const std::string& shown);

  TraceLog& log_;
  std::map<std::string, Id> by_name_;  // These two give the process that listens.
  std::map<std::uint64_t, Id> by_inode_;
  std::map<int, std::vector<std::uint64_t>> ports_;  // Since the last bind.
};

}  // namespace assay::trace
