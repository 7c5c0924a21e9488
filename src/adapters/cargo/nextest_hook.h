#pragma once

#include <boost/json/value.hpp>
#include <functional>
#include <list>
#include <memory>
#include <span>
#include <string>
#include <thread>

#include "base/process.h"

// Nextest starts the runner hook for each listing and each test. The hook asks the stand-in that
// started nextest what to do, over a socket of their own, in JSON lines:
//
//   hello   -> the user's `runner`, the `env` changes, and whether the start has `reuse`
//   listed  -> the `listing` to show to nextest
//   run     -> `env` changes to run the test with, or else an `attempt` to act out
//   started    with the test's `pid`
//   ended   -> `env` changes to run it again with, if Assay retries it
namespace assay::cargo {

// Names that socket.
inline constexpr const char* kNextestVariable = "ASSAY_CARGO_NEXTEST";

// How one process of a test ended.
struct TestAttempt {
  ExitStatus status;
  bool terminated = false;  // By nextest, whose time limit it passed.
  Duration duration{};
  std::string output;
  std::string errors;

  [[nodiscard]] bool passed() const { return status.Is(0) && !terminated; }
  [[nodiscard]] boost::json::object Json() const;
  static TestAttempt FromJson(const boost::json::value& json);
};

// The hook's side. `argv` is the program and its arguments. Returns the exit code.
Result<int> ServeNextest(const std::string& target, std::span<const std::string> argv,
                         const Environment& environment);

// The stand-in's side. Each hook is served on a thread of its own.
class HookServer {
 public:
  // Gets each message of one hook, and then a null when the hook has gone. It returns the reply, or
  // a null for none.
  using Conversation = std::function<boost::json::value(const boost::json::value& message)>;

  static Result<std::unique_ptr<HookServer>> Listen(const Path& path,
                                                    std::function<Conversation()> converse);
  HookServer(FileDescriptor socket, std::function<Conversation()> converse);
  HookServer(const HookServer&) = delete;
  HookServer& operator=(const HookServer&) = delete;
  // Hangs up on any hook that is left, and waits for the conversations to end.
  ~HookServer();

 private:
  struct Connection {
    FileDescriptor socket;
    std::atomic<bool> ended = false;
    std::jthread thread;
  };

  void Accept();

  FileDescriptor socket_;
  std::function<Conversation()> converse_;
  std::list<Connection> connections_;
  std::thread acceptor_;
};

}  // namespace assay::cargo
