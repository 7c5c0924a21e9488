// The part of CommandSession that opens starts, and takes their listings and native results.

#include <algorithm>

#include "adapters/adapter.h"
#include "base/text.h"
#include "runner/command/command_session.h"
#include "runner/command/process_tree.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

// From the suite's folder. Empty for that folder, and for any outside it.
std::string FolderOf(pid_t process, const Path& here) {
  std::error_code ignored;
  const Path path = std::filesystem::read_symlink(Format("/proc/{}/cwd", process), ignored);
  return path != here && IsInside(path, here) ? path.lexically_relative(here).native() : "";
}

std::string Numbered(const std::string& name, int occurrence) {
  return occurrence == 1 ? name : Format("{}#{}", name, occurrence);
}

Result<Dispatch> DispatchIn(const Message& message) {
  const std::string takes = TextAt(message.body, "takes");
  const std::optional<Dispatch> dispatch =
      takes.empty() ? Dispatch::kPull : FromName<Dispatch>(takes);
  if (!dispatch || dispatch == Dispatch::kStatic)
    return Invalid("takes: expected pull, batch or pool");
  return *dispatch;
}

int CountAt(const Message& message, std::string_view key) {
  return static_cast<int>(std::clamp<std::int64_t>(IntegerAt(message.body, key), 0, INT32_MAX));
}

int PlaceAfter(const auto& earlier, const std::string& invocation) {
  int next = 0;
  for (const OpenStart& start : earlier) {
    if (!invocation.empty() && start.invocation == invocation) return start.place;
    next = std::max(next, start.place + 1);
  }
  return next;
}

}  // namespace

Result<> CommandSession::OnStart(const Message& message) {
  const std::string framework = TextAt(message.body, "framework");
  if (IntegerAt(message.body, "protocol") != kAdapterProtocol)
    return Invalid("this version of Assay speaks protocol {}", kAdapterProtocol);
  if (framework.empty() || framework.size() > 50 || framework == "command")
    return Invalid("framework: expected a name of up to 50 bytes");
  WatchStatusFile();
  const auto is_running_it = [&](const OpenStart& start) {
    return start.phase != OpenStart::Phase::kEnded && !start.hung_up &&
           Descends(message.peer, start.process);
  };
  if (shards_itself_ || std::ranges::any_of(starts_, is_running_it)) {
    socket_.Reply(message, {{"alone", true}});
    return {};
  }

  std::error_code ignored;
  const Path here = std::filesystem::current_path(ignored);
  const std::string scope = TextAt(message.body, "scope");
  const std::string place =
      Format("{}{}", scope.empty() ? "" : scope + ":", FolderOf(message.peer, here));
  const std::string invocation = TextAt(message.body, "invocation");
  OpenStart& start = starts_.emplace_back(
      OpenStart{.number = static_cast<int>(starts_.size()) + 1,
                .framework = framework,
                .scope = scope.empty() ? "" : Format("[{}] ", scope),
                .key = Numbered(place, ++keys_[Format("{} {}", framework, place)]),
                .place = PlaceAfter(starts_, invocation),
                .invocation = invocation,
                .connection = message.connection,
                .process = message.peer,
                .ignored = TextsAt(message.body, "ignore"),
                .last_heard = Now()});
  BeginReuse(message, start);
  if (!claim_.sole || (start.reuse && !FlagAt(message.body, "earlyNatives")))
    start.natives =
        std::make_unique<NativeResults>(attempt_, TreeOf(start), parts_made_, start.process);
  by_connection_[message.connection] = &start;

  const json::value& given = ValueAt(message.body, "env");
  json::object environment =
      hooks_.Removal(given.is_object() ? given.get_object() : json::object());
  for (const auto& [name, value] : offer_.contract) {
    if (!given.is_object() || TextAt(given, name) == value) environment[name] = nullptr;
  }
  const Path scratch = attempt_.site.NewFile("start");
  if (const Result<> made = MakeFolder(scratch); !made) EndOn(made.error());
  const Suite& suite = claim_.suite;
  socket_.Reply(message, {{"start", start.number},
                          {"socket", hooks_.socket().native()},
                          {"env", std::move(environment)},
                          {"runId", claim_.run_id},
                          {"seed", hooks_.seed()},
                          {"command", suite.command.Text()},
                          {"folder", here.native()},
                          {"scratch", scratch.native()},
                          {"shards", suite.shards ? json::value(*suite.shards) : json::value()},
                          {"splitBy", Name(suite.split_by)},
                          {"testTimeoutMs", suite.test_timeout
                                                ? json::value(Milliseconds(*suite.test_timeout))
                                                : json::value()},
                          {"sharing", start.natives != nullptr},
                          {"reuse", start.reuse != nullptr},
                          {"sharedFolder", claim_.shared_folder},
                          {"mayBePartial", claim_.may_be_partial},
                          {"isolate", claim_.isolate || suite.test_timeout.has_value()}});
  return {};
}

Result<> CommandSession::OnList(const Message& message, OpenStart& start) {
  const json::value& body = message.body;
  if (!ValueAt(body, "units").is_array()) return Invalid("units: expected a list");
  Listing listing{.dispatch = ASSAY_TRY(DispatchIn(message)),
                  .stop_after_failures = CountAt(message, "stopAfter"),
                  .workers = CountAt(message, "workers"),
                  .serial = TextAt(body, "serial"),
                  .ordered = FlagAt(body, "ordered"),
                  .worker_start = CountAt(message, "workerStartMs") * 1ms,
                  .splits_files = TextAt(body, "splitBy") == "test"};
  std::vector<std::string> ids;
  std::map<Position, std::vector<std::string>> selects;
  for (const json::value& unit : ItemsAt(body, "units")) {
    if (ValueAt(unit, "select").is_array()) selects[ids.size()] = TextsAt(unit, "select");
    if (ids.emplace_back(TextAt(unit, "id")).empty()) return Invalid("each unit needs an id");
    listing.units.push_back({.id = ToValidUtf8(start.scope + ids.back()),
                             .file = ToValidUtf8(TextAt(unit, "file")),
                             .affinity_keys = TextsAt(unit, "bonds"),
                             .exclusive = FlagAt(unit, "exclusive")});
  }
  const Result<OpenListing*> frozen = Freeze(message, start, std::move(listing));
  if (!frozen) return {};
  OpenListing& open = **frozen;
  open.name = TextAt(body, "name");
  open.reproduce = TextAt(body, "reproduce");
  open.ids = std::move(ids);
  open.selects = std::move(selects);
  Result<json::object> reply = ReportReused(open);
  if (!reply) {
    GiveUp(Cause::kEnvironment, "cannot restore what reused tests wrote: " + reply.error().message);
    return {};
  }
  reply->insert(
      {{"list", open.number}, {"workers", open.frozen.workers}, {"failFast", open.fail_fast}});
  socket_.Reply(message, std::move(*reply));
  return {};
}

std::string CommandSession::ListingKey(const OpenStart& start, const std::string& name,
                                       int occurrence) const {
  const std::string own = Numbered(name, occurrence);
  return attempt_.reporter.mask().Apply(own.empty() ? start.key : Format("{} {}", start.key, own));
}

// Fails once it has ended the session.
Result<OpenListing*> CommandSession::Freeze(const Message& message, OpenStart& start,
                                            Listing listing) {
  const std::string name = TextAt(message.body, "name");
  listing.framework = start.framework;
  listing.closes = true;
  listing.key = ListingKey(start, name, ++start.names[name]);
  listing.serial = attempt_.reporter.mask().Apply(listing.serial);
  if (!WithinLimits(listing)) {
    GiveUp(Cause::kEnvironment, TooManyTestsMessage());
  } else if (diagnosis_.blamed_disk()) {
    // It may lack tests, and the shards that list them all would be blamed for the difference.
    End({.ending = Ending::kNotRetryable,
         .message = "the disk was full while it listed its tests"});
  }
  reuse::ListingReuse* reuse = finish_ ? nullptr : DecideReuse(message, start, listing);
  Result<ListingReply> reply = finish_ ? ListingReply() : attempt_.reporter.List(listing);
  if (!reply || !reply->accepted) {
    End({.ending = reply ? Ending::kNotRetryable : Ending::kLost,
         .message = "its listing was not accepted"});
    return Invalid("the session has ended");
  }

  OpenListing& open = listings_.emplace_back(
      OpenListing{.number = static_cast<int>(listings_.size()) + 1,
                  .start = &start,
                  .frozen = std::move(*reply),
                  .pooled = listing.dispatch == Dispatch::kPool,
                  .fail_fast = claim_.suite.fail_fast || listing.stop_after_failures > 0,
                  .reuse = reuse});
  for (Position position = 0; const UnitIndex unit : open.frozen.plan_index)
    open.positions[unit] = position++;
  start.listings.push_back(&open);
  return &open;
}

Result<OpenListing*> CommandSession::ListingIn(const Message& message, const OpenStart& start) {
  const std::int64_t number = IntegerAt(message.body, "list");
  if (number < 1 || number > std::ssize(listings_) || listings_[number - 1].start != &start)
    return Invalid("list: this start has no such listing");
  return &listings_[number - 1];
}

Result<> CommandSession::OnNative(const Message& message, OpenStart& start) {
  const OpenListing& listing = *ASSAY_TRY(ListingIn(message, start));
  if (!start.natives && listing.reuse == nullptr) return {};
  const json::value& body = message.body;
  const bool has_unit = !ValueAt(body, "unit").is_null();
  std::optional<Position> position;
  if (const char* key = has_unit ? "unit" : "for"; !ValueAt(body, key).is_null())
    position = IntegerAt(body, key);
  if (position >= listing.ids.size()) return Invalid("unit: the listing has no such unit");
  std::string data = MaskedText(ValueAt(body, "data"), attempt_.reporter.mask());
  if (start.natives) {
    const auto owes = [&](const auto& entry) {
      return entry.second.listing == &listing && entry.second.owed.contains(position.value_or(0));
    };
    start.natives->Add(
        listing.frozen.section,
        has_unit ? std::optional(listing.frozen.plan_index[position.value_or(0)]) : std::nullopt,
        data, std::ranges::any_of(workers_, owes));
  }
  if (listing.reuse != nullptr && (position || !body.get_object().contains("for")))
    listing.reuse->OnNative(position, has_unit, std::move(data));
  return {};
}

// The files that count as written by the start's tests.
SourceTree CommandSession::TreeOf(const OpenStart& start) const {
  std::vector<std::string> ignored = claim_.suite.scratch;
  ignored.insert(ignored.end(), start.ignored.begin(), start.ignored.end());
  return {attempt_, SourceTree::Without::kBuildFolders, ignored};
}

void CommandSession::StoreNatives(OpenStart& start) {
  if (!start.natives || finish_) return;
  const Result<> stored = start.natives->Store();
  if (!stored)
    EndOn({stored.error().code, "cannot store the tests' results: " + stored.error().message});
}

}  // namespace assay
