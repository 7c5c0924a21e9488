#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "adapters/client/messages.h"
#include "adapters/client/natives.h"
#include "adapters/go/go_command.h"

namespace assay {

// Names the folder of the session, for the -exec stand-in.
inline constexpr const char* kGoSessionVariable = "ASSAY_GO_SESSION";

// What a run of the real go is for. Where runners share a start, go runs twice on the closing one.
enum class GoPass : std::uint8_t {
  kOnly,   // Runs the tests, and gives go their results.
  kShare,  // Runs this runner's share of the tests, and stores their results.
  kFeed,   // Gives go the stored results of all runners.
};
constexpr auto NamesOf(GoPass /*tag*/) {
  return std::to_array<std::string_view>({"only", "share", "feed"});
}

// What a package's -exec stand-in is told in a feed pass.
struct GoFeed {
  std::vector<boost::json::value> natives;
  std::vector<client::Failure> failures;
};

// The files through which the owner of a start and the -exec stand-ins of its packages talk.
struct GoSession {
  Path folder;
  client::Start start;
  GoCommand command;  // As the user gave it.
  GoPass pass = GoPass::kOnly;
  // False for a go that was called by its full path: it has the user's own flags, and in a feed
  // pass the start has ended.
  bool intercepted = true;

  static Result<GoSession> Load(const Path& folder);
  [[nodiscard]] Result<> Save() const;

  [[nodiscard]] Result<> SaveListing(const std::string& package, std::int64_t list) const;
  [[nodiscard]] bool HasListed(const std::string& package) const;
  [[nodiscard]] Result<> SaveFeed(std::int64_t list, GoFeed feed) const;
  // Sorts what `close` gave by listing. On one machine each package has saved its own feed.
  [[nodiscard]] Result<> SaveFeeds(const client::Closing& closing) const;
  [[nodiscard]] Result<GoFeed> LoadFeed(const std::string& package) const;

  // Records that a package's failure explains go's exit code.
  [[nodiscard]] Result<> MarkFailed() const;
  [[nodiscard]] bool HasFailed() const;
};

}  // namespace assay
