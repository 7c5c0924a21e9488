#pragma once

#include <boost/json/value.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "adapters/client/messages.h"
#include "model/run.h"

namespace assay::client {

// Set for the hooks where other runners take part, and where the run may leave tests out.
inline constexpr const char* kSharingVariable = "ASSAY_ADAPTER_SHARING";
inline constexpr const char* kPartialVariable = "ASSAY_ADAPTER_PARTIAL";

Environment WithChanges(Environment environment, const EnvironmentChanges& changes);

// Saves a start in a file, for other processes that join it.
Result<> SaveStart(const Start& start, const Path& file);
Result<Start> LoadStart(const Path& file);

// One connection to the runner, for one thread at a time. Calls block. A message that cannot be
// sent makes the next call fail.
class Link {
 public:
  explicit Link(FileDescriptor socket) : socket_(std::move(socket)) {}
  // Connects to $ASSAY_ADAPTER_SOCKET. Fails with kNotFound where that is not set.
  static Result<Link> Connect(const Environment& environment);
  static Result<Link> Join(const Start& start);

  // Opens a start, which lasts as long as this connection.
  Result<Start> Open(const StartRequest& request, const Environment& environment);
  Result<Listing> List(const ListRequest& request);
  // Whether an earlier pass of the listing with this name had these among its facts.
  Result<bool> Recall(const std::string& name, const Facts& facts);
  // Without a `unit` the data belongs to the listing. It is then stored with the entry of
  // `stored_with`, or else the listing has one entry.
  void Native(std::int64_t list, std::optional<Position> unit, boost::json::value data,
              std::optional<Position> stored_with = std::nullopt);
  Result<Closing> Close(bool more = false);
  // Never returns under CloseAction::kStop, since the runner ends the command.
  Result<> End(std::optional<int> code);

  void AddError(const SuiteError& error);
  void Refuse(std::string_view message, Cause cause = Cause::kEnvironment);
  // Refuses for a step that failed: kInvalid is the environment's fault, and any other code the
  // platform's.
  void RefuseFor(const Error& error);
  void Note(std::string_view text);
  Result<> Flush();

  // For any message of the protocol.
  void Send(std::string_view type, boost::json::object message);
  Result<boost::json::value> Call(std::string_view type, boost::json::object message);

 private:
  FileDescriptor socket_;
  std::string received_;
  Result<> status_;
};

}  // namespace assay::client
