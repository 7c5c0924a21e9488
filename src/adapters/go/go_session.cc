#include "adapters/go/go_session.h"

#include <limits>
#include <map>

#include "adapters/client/link.h"
#include "base/crypto.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

Result<std::string> ReadSessionFile(const Path& file) {
  auto text = ReadFile(file, std::numeric_limits<std::size_t>::max());
  if (!text) text.error().code = ErrorCode::kUnavailable;
  return text;
}

Result<json::value> ReadSessionJson(const Path& file) {
  const std::string text = ASSAY_TRY(ReadSessionFile(file));
  return ParseJson(text);
}

Path GoListingFile(const Path& folder, const std::string& package) {
  return folder / (Sha256::Of(package) + ".list");
}

}  // namespace

Result<GoSession> GoSession::Load(const Path& folder) {
  const json::value saved = ASSAY_TRY(ReadSessionJson(folder / "session.json"));
  client::Start start = ASSAY_TRY(client::LoadStart(folder / "start.json"));
  std::vector<std::string> argv;
  for (const json::value& word : ItemsAt(saved, "argv"))
    argv.push_back(ASSAY_TRY(client::UnpackBytes(word)));
  return GoSession{.folder = folder,
                   .start = std::move(start),
                   .command = GoCommand(std::move(argv), TextAt(saved, "goflags")),
                   .pass = FromName<GoPass>(TextAt(saved, "pass")).value_or(GoPass::kOnly),
                   .intercepted = FlagAt(saved, "intercepted")};
}

Result<> GoSession::Save() const {
  ASSAY_TRY(MakeFolder(folder));
  ASSAY_TRY(client::SaveStart(start, folder / "start.json"));
  json::array argv;
  for (const std::string& word : command.argv()) argv.push_back(client::PackBytes(word));
  const json::object saved{{"argv", argv},
                           {"goflags", command.goflags()},
                           {"pass", Name(pass)},
                           {"intercepted", intercepted}};
  return WriteFile(folder / "session.json", JsonText(saved));
}

Result<> GoSession::SaveListing(const std::string& package, std::int64_t list) const {
  return WriteFile(GoListingFile(folder, package), std::to_string(list));
}

bool GoSession::HasListed(const std::string& package) const {
  return Exists(GoListingFile(folder, package));
}

Result<> GoSession::SaveFeed(std::int64_t list, GoFeed feed) const {
  json::array natives;
  for (json::value& native : feed.natives) natives.push_back(std::move(native));
  json::array failures;
  for (const client::Failure& failure : feed.failures)
    failures.push_back(json::object{{"unit", failure.key.position}, {"excused", failure.excused}});
  json::object saved;
  saved["natives"] = std::move(natives);
  saved["failures"] = std::move(failures);
  return WriteFile(folder / Format("{}.feed", list), JsonText(std::move(saved)));
}

Result<> GoSession::SaveFeeds(const client::Closing& closing) const {
  if (!start.sharing) return {};
  std::map<std::int64_t, GoFeed> feeds;
  std::vector<client::NativeResult> natives = ASSAY_TRY(client::ReadNatives(closing.natives));
  for (client::NativeResult& native : natives)
    feeds[native.list].natives.push_back(std::move(native.data));
  for (const client::Failure& failure : closing.failures)
    feeds[failure.list].failures.push_back(failure);
  for (auto& [list, feed] : feeds) ASSAY_TRY(SaveFeed(list, std::move(feed)));
  return {};
}

Result<GoFeed> GoSession::LoadFeed(const std::string& package) const {
  const auto list = ReadSessionFile(GoListingFile(folder, package));
  if (!list) {
    return Fail(ErrorCode::kUnavailable, "go test left out {} when it took its share", package);
  }
  GoFeed feed;
  const Path file = folder / (*list + ".feed");
  if (!Exists(file)) return feed;
  const json::value saved = ASSAY_TRY(ReadSessionJson(file));
  feed.natives.assign(ItemsAt(saved, "natives").begin(), ItemsAt(saved, "natives").end());
  for (const json::value& failure : ItemsAt(saved, "failures")) {
    feed.failures.push_back(
        {.key = {.position = static_cast<client::Position>(IntegerAt(failure, "unit"))},
         .excused = FlagAt(failure, "excused")});
  }
  return feed;
}

Result<> GoSession::MarkFailed() const {
  return WriteFile(folder / Format("{}.failed", Name(pass)), "");
}

bool GoSession::HasFailed() const { return Exists(folder / Format("{}.failed", Name(pass))); }

}  // namespace assay
