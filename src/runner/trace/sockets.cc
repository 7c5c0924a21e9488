#include "runner/trace/sockets.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/text.h"
#include "base/words.h"
#include "runner/trace/tracee.h"

namespace assay::trace {
namespace {

// The C library asks these for users and hosts.
constexpr std::array<std::string_view, 4> kNameServices = {"/var/run/nscd/", "/run/nscd/",
                                                           "/run/systemd/userdb/", "/var/lib/sss/"};

template <typename T>
T Decoded(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

bool AddSocketsOnPort(const FileDescriptor& link, std::uint8_t family, std::uint8_t protocol,
                      int port, std::vector<std::uint64_t>& inodes) {
  struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } request{};
  request.head = {.nlmsg_len = sizeof request,
                  .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                  .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP};
  request.body = {.sdiag_family = family,
                  .sdiag_protocol = protocol,
                  .idiag_states = 1U << (protocol == IPPROTO_TCP ? TCP_LISTEN : TCP_CLOSE),
                  .id = {.idiag_sport = htons(port)}};
  if (send(link.get(), &request, sizeof request, 0) < 0) return false;
  std::string buffer(32U << 10U, '\0');
  for (ssize_t size = 0; (size = recv(link.get(), buffer.data(), buffer.size(), 0)) > 0;) {
    for (std::string_view rest(buffer.data(), size); rest.size() >= sizeof(nlmsghdr);) {
      const auto head = Decoded<nlmsghdr>(rest);
      const std::string_view body = rest.substr(sizeof head);
      if (head.nlmsg_type == NLMSG_DONE) return Decoded<int>(body) == 0;
      if (head.nlmsg_type == NLMSG_ERROR || head.nlmsg_len < sizeof head) return false;
      const auto found = Decoded<inet_diag_msg>(body);
      if (ntohs(found.id.idiag_sport) == port) inodes.push_back(found.idiag_inode);
      rest.remove_prefix(std::min<std::size_t>(NLMSG_ALIGN(head.nlmsg_len), rest.size()));
    }
  }
  return false;
}

// For a kernel that was built without the netlink interface.
bool AddSocketsFromTable(const char* table, int port, std::vector<std::uint64_t>& inodes) {
  const Result<std::string> text = ReadFile(table, 1U << 28U);
  const std::string suffix = Format(":{:04X}", port);
  for (const std::string_view line : Split(text ? std::string_view(*text) : "", '\n')) {
    std::vector<std::string_view> words = Split(line, ' ');
    std::erase(words, "");
    if (words.size() > 9 && words[1].ends_with(suffix) && (words[3] == "0A" || words[3] == "07"))
      inodes.push_back(ParseInteger(words[9]).value_or(0));
  }
  return text.has_value();
}

// An abstract name begins with @.
std::string NameIn(const Caller& caller, std::string_view address) {
  const std::string_view name = address.substr(offsetof(sockaddr_un, sun_path));
  if (name.empty() || name.front() == '\0') return Format("@{}", name.substr(name.empty() ? 0 : 1));
  const Path path(name.substr(0, name.find('\0')));
  return (path.is_absolute() ? path : ReadProcLink(caller.thread, "cwd") / path).lexically_normal();
}

// Chromium asks for a route to this address to learn whether IPv6 works, and sends nothing. It also
// looks up hosts of its own. Any connection that follows from a look-up counts.
bool IsBrowsersProbe(const Caller& caller, std::string_view host, int port) {
  constexpr int kNameServer = 53;
  if (port != kNameServer && host != "2001:4860:4860::8888") return false;
  const Path program = ReadProcLink(caller.thread, "exe");
  return IsAmong(program.filename().native(),
                 {"chromium", "chrome", "chrome-headless-shell", "headless_shell", "msedge"});
}

}  // namespace

std::optional<std::vector<std::uint64_t>> SocketsOnPort(int port) {
  const FileDescriptor link(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  std::vector<std::uint64_t> inodes;
  const auto add = [&](std::uint8_t family, std::uint8_t protocol, const char* table) {
    return AddSocketsOnPort(link, family, protocol, port, inodes) ||
           AddSocketsFromTable(table, port, inodes);
  };
  // A machine may lack IPv6.
  add(AF_INET6, IPPROTO_TCP, "/proc/net/tcp6");
  add(AF_INET6, IPPROTO_UDP, "/proc/net/udp6");
  if (add(AF_INET, IPPROTO_TCP, "/proc/net/tcp") && add(AF_INET, IPPROTO_UDP, "/proc/net/udp"))
    return inodes;
  return std::nullopt;
}

void Sockets::Bind(const Caller& caller, int descriptor, std::string_view address) {
  if (Decoded<sa_family_t>(address) != AF_UNIX) {
    Listen(caller, descriptor);
    return;
  }
  by_name_[NameIn(caller, address)] = caller.process;
}

void Sockets::Listen(const Caller& caller, int descriptor) {
  constexpr std::string_view kPrefix = "socket:[";
  const std::string link = ReadProcLink(caller.thread, Format("fd/{}", descriptor));
  if (!link.starts_with(kPrefix)) return;
  const auto inode = ParseInteger(link.substr(kPrefix.size(), link.size() - kPrefix.size() - 1));
  by_inode_[inode.value_or(0)] = caller.process;
  ports_.clear();
}

void Sockets::Connect(const Caller& caller, std::string_view address) {
  const auto family = Decoded<sa_family_t>(address);
  if (family == AF_UNSPEC || family == AF_NETLINK) return;
  if (family == AF_UNIX) {
    ConnectByName(caller, NameIn(caller, address));
    return;
  }
  if (family != AF_INET && family != AF_INET6) {
    Reach(caller, std::nullopt, Format("a socket of the family {}", family));
    return;
  }
  const auto old = Decoded<sockaddr_in>(address);
  const auto wide = Decoded<sockaddr_in6>(address);
  std::array<char, INET6_ADDRSTRLEN> text{};
  inet_ntop(family, family == AF_INET ? static_cast<const void*>(&old.sin_addr) : &wide.sin6_addr,
            text.data(), text.size());
  std::string_view host = text.data();
  if (host.starts_with("::ffff:")) host.remove_prefix(std::string_view("::ffff:").size());
  const int port = ntohs(old.sin_port);
  const std::string shown =
      host.contains(':') ? Format("[{}]:{}", host, port) : Format("{}:{}", host, port);
  // Nothing listens on port 0. The C library connects to it to choose among a host's addresses.
  if (port == 0 || IsBrowsersProbe(caller, host, port)) return;
  if (host.starts_with("127.") || host == "::1" || host == "0.0.0.0" || host == "::") {
    ConnectByPort(caller, port, shown);
  } else {
    Reach(caller, std::nullopt, shown);
  }
}

void Sockets::ConnectByName(const Caller& caller, const std::string& name) {
  const bool is_path = name.starts_with('/');
  const auto is_its_folder = [&](std::string_view folder) { return name.starts_with(folder); };
  if ((is_path && log_.places().AreaOf(name) == reuse::Area::kUnseen) ||
      std::ranges::any_of(kNameServices, is_its_folder))
    return;
  if (const auto listener = by_name_.find(name); listener != by_name_.end()) {
    Reach(caller, listener->second, name);
  } else if (is_path && !FileState::Of(name).exists()) {
    log_.Read(caller, name, reuse::InputKind::kPresence);
  } else {
    Reach(caller, std::nullopt, name);
  }
}

void Sockets::ConnectByPort(const Caller& caller, int port, const std::string& shown) {
  auto known = ports_.find(port);
  if (known == ports_.end() || known->second.empty()) {
    const auto inodes = SocketsOnPort(port);
    known = ports_.insert_or_assign(port, inodes.value_or(std::vector<std::uint64_t>{0})).first;
  }
  if (known->second.empty())
    log_.AddInput(caller, reuse::InputKind::kFreePort, std::to_string(port));
  for (const std::uint64_t inode : known->second) {
    const auto listener = by_inode_.find(inode);
    Reach(caller, listener == by_inode_.end() ? std::nullopt : std::optional(listener->second),
          shown);
  }
}

void Sockets::Reach(const Caller& caller, std::optional<Id> listener, const std::string& shown) {
  if (listener == caller.process) return;
  if (!listener) {
    log_.AddInput(caller, reuse::InputKind::kNever,
                  Format("reaches {}, outside its own processes", ToValidUtf8(shown)));
    return;
  }
  std::vector<reuse::Connection>& connections = log_.trace().connections;
  connections.push_back({.listener = *listener, .address = ToValidUtf8(shown)});
  log_.Add(caller, reuse::EventKind::kConnect, connections.size() - 1);
}

}  // namespace assay::trace
