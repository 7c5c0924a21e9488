#include "adapters/client/link.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "adapters/client/decoding.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay::client {
namespace {

namespace json = boost::json;

constexpr int kProtocolVersion = 1;
constexpr const char* kSocketVariable = "ASSAY_ADAPTER_SOCKET";

Result<FileDescriptor> Dial(const Path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path.string();
  // An address is short, so a long path is reached through a descriptor of its folder.
  FileDescriptor folder;
  if (name.size() >= sizeof address.sun_path) {
    folder = ASSAY_TRY(OpenFile(path.parent_path(), O_PATH));
    name = Format("/proc/self/fd/{}/{}", folder.get(), path.filename().string());
  }
  name.copy(std::data(address.sun_path), sizeof address.sun_path - 1);
  FileDescriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-reinterpret-cast)
  const auto* generic = reinterpret_cast<const sockaddr*>(&address);
  if (socket.get() < 0 || TEMP_FAILURE_RETRY(connect(socket.get(), generic, sizeof address)) != 0) {
    return SystemError("reach Assay's runner at " + path.string());
  }
  return socket;
}

Start StartFrom(const json::value& reply) {
  Start start{.alone = FlagAt(reply, "alone"),
              .number = IntegerAt(reply, "start"),
              .socket = TextAt(reply, "socket"),
              .env = ChangesAt(reply, "env"),
              .run_id = TextAt(reply, "runId"),
              .seed = static_cast<int>(IntegerAt(reply, "seed")),
              .command = TextAt(reply, "command"),
              .folder = TextAt(reply, "folder"),
              .scratch = TextAt(reply, "scratch"),
              .split_by_test = TextAt(reply, "splitBy") == "test",
              .sharing = FlagAt(reply, "sharing"),
              .shared_folder = FlagAt(reply, "sharedFolder"),
              .isolate = FlagAt(reply, "isolate"),
              .reuse = FlagAt(reply, "reuse")};
  if (ValueAt(reply, "shards").is_number()) {
    start.shards = static_cast<int>(IntegerAt(reply, "shards"));
  }
  if (const json::value& limit = ValueAt(reply, "testTimeoutMs"); limit.is_number()) {
    start.test_timeout = FromSeconds(limit.to_number<double>() / 1000);
  }
  return start;
}

json::object UnitJson(const Unit& unit) {
  json::object object{{"id", unit.id}};
  SetIfNotEmpty(object, "file", unit.file);
  if (!unit.affinity_keys.empty()) object["bonds"] = ArrayOf(unit.affinity_keys);
  if (unit.exclusive) object["exclusive"] = true;
  if (!unit.select.empty()) object["select"] = ArrayOf(unit.select);
  return object;
}

json::object TermsJson(const ListRequest& request) {
  const ReuseTerms& terms = request.reuse;
  json::object object{{"whole", terms.whole},
                      {"standalone", terms.standalone},
                      {"facts", ObjectOf(terms.facts)},
                      {"programs", ObjectOf(terms.programs)}};
  SetIfNotEmpty(object, "never", terms.never);
  json::array definitions;
  if (std::ranges::any_of(request.units,
                          [](const Unit& unit) { return !unit.definition.empty(); })) {
    for (const Unit& unit : request.units) definitions.emplace_back(unit.definition);
  }
  object["definitions"] = std::move(definitions);
  return object;
}

}  // namespace

Environment WithChanges(Environment environment, const EnvironmentChanges& changes) {
  for (const auto& [name, value] : changes) {
    if (value) {
      environment[name] = *value;
    } else {
      environment.erase(name);
    }
  }
  return environment;
}

Result<> SaveStart(const Start& start, const Path& file) {
  json::object env;
  for (const auto& [name, value] : start.env) env[name] = value ? json::value(*value) : nullptr;
  json::object saved{{"start", start.number},
                     {"socket", start.socket.string()},
                     {"env", std::move(env)},
                     {"runId", start.run_id},
                     {"seed", start.seed},
                     {"command", start.command},
                     {"folder", start.folder.string()},
                     {"scratch", start.scratch.string()},
                     {"splitBy", start.split_by_test ? "test" : "file"},
                     {"sharing", start.sharing},
                     {"sharedFolder", start.shared_folder},
                     {"isolate", start.isolate},
                     {"reuse", start.reuse}};
  if (start.shards) saved["shards"] = *start.shards;
  if (start.test_timeout) saved["testTimeoutMs"] = Milliseconds(*start.test_timeout);
  return WriteFile(file, JsonText(saved));
}

Result<Start> LoadStart(const Path& file) {
  const std::string text = ASSAY_TRY(ReadFile(file, kMaxConfigBytes));
  return StartFrom(ASSAY_TRY(ParseJson(text)));
}

Result<Link> Link::Connect(const Environment& environment) {
  const auto path = environment.find(kSocketVariable);
  if (path == environment.end() || path->second.empty()) {
    return Fail(ErrorCode::kNotFound, "{} is not set", kSocketVariable);
  }
  return Link(ASSAY_TRY(Dial(path->second)));
}

Result<Link> Link::Join(const Start& start) {
  Link link(ASSAY_TRY(Dial(start.socket)));
  link.Send("join", {{"start", start.number}});
  return link;
}

Result<Start> Link::Open(const StartRequest& request, const Environment& environment) {
  json::object message{{"protocol", kProtocolVersion},
                       {"framework", request.framework},
                       {"env", ObjectOf(environment)}};
  SetIfNotEmpty(message, "scope", request.scope);
  SetIfNotEmpty(message, "invocation", request.invocation);
  if (!request.ignore.empty()) message["ignore"] = ArrayOf(request.ignore);
  if (!request.caches.empty()) message["caches"] = ArrayOf(request.caches);
  if (request.early_natives) message["earlyNatives"] = true;
  if (request.keeps_ignored) message["keepsIgnored"] = true;
  return StartFrom(ASSAY_TRY(Call("start", std::move(message))));
}

Result<Listing> Link::List(const ListRequest& request) {
  json::array units;
  units.reserve(request.units.size());
  for (const Unit& unit : request.units) units.push_back(UnitJson(unit));
  json::object message{{"takes", Name(request.takes)}};
  message["units"] = std::move(units);
  SetIfNotEmpty(message, "name", request.name);
  SetIfNotEmpty(message, "reproduce", request.reproduce);
  SetIfNotEmpty(message, "serial", request.serial);
  if (request.workers) message["workers"] = *request.workers;
  if (request.ordered) message["ordered"] = true;
  if (request.stop_after) message["stopAfter"] = *request.stop_after;
  if (request.worker_start) message["workerStartMs"] = Milliseconds(*request.worker_start);
  message["reuse"] = TermsJson(request);
  const json::value reply = ASSAY_TRY(Call("list", std::move(message)));
  Listing listing{.number = IntegerAt(reply, "list"),
                  .workers = static_cast<int>(IntegerAt(reply, "workers")),
                  .fail_fast = FlagAt(reply, "failFast"),
                  .natives = TextAt(reply, "natives")};
  for (const json::value& unit : ItemsAt(reply, "reused"))
    listing.reused.insert(unit.to_number<Position>());
  return listing;
}

Result<bool> Link::Recall(const std::string& name, const Facts& facts) {
  return FlagAt(ASSAY_TRY(Call("recall", {{"name", name}, {"facts", ObjectOf(facts)}})), "known");
}

void Link::Native(std::int64_t list, std::optional<Position> unit, json::value data,
                  std::optional<Position> stored_with) {
  json::object message{{"list", list}};
  if (unit) message["unit"] = *unit;
  if (!unit && stored_with) message["for"] = *stored_with;
  message["data"] = std::move(data);
  Send("native", std::move(message));
}

Result<Closing> Link::Close(bool more) {
  const json::value reply = ASSAY_TRY(Call("close", {{"more", more}}));
  const auto action = FromName<CloseAction>(TextAt(reply, "action"));
  if (!action) return Fail(ErrorCode::kUnavailable, "the runner's reply to close has no action");
  return Closing{.action = *action,
                 .natives = TextAt(reply, "natives"),
                 .failures = FailuresIn(reply),
                 .passed = FlagAt(reply, "passed"),
                 .start_passed = FlagAt(reply, "startPassed"),
                 .first = FlagAt(reply, "first")};
}

Result<> Link::End(std::optional<int> code) {
  json::object message;
  if (code) message["code"] = *code;
  ASSAY_TRY(Call("end", std::move(message)));
  return {};
}

void Link::AddError(const SuiteError& error) {
  json::object message{{"message", error.message}, {"cause", Name(error.cause)}};
  SetIfNotEmpty(message, "output", Clip(error.output, kMaxTestOutputBytes));
  Send("error", std::move(message));
}

void Link::Refuse(std::string_view message, Cause cause) {
  Send("refuse", {{"message", message}, {"cause", Name(cause)}});
}

void Link::RefuseFor(const Error& error) {
  Refuse(error.message, error.code == ErrorCode::kInvalid ? Cause::kEnvironment : Cause::kPlatform);
}

void Link::Note(std::string_view text) { Send("note", {{"text", text}}); }

Result<> Link::Flush() {
  ASSAY_TRY(Call("flush", {}));
  return {};
}

void Link::Send(std::string_view type, json::object message) {
  message["type"] = type;
  const std::string line = JsonText(json::value(std::move(message))) + '\n';
  for (std::string_view rest = line; status_ && !rest.empty();) {
    const ssize_t sent =
        TEMP_FAILURE_RETRY(send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL));
    if (sent < 0) {
      status_ = SystemError("write to Assay's runner");
    } else {
      rest.remove_prefix(static_cast<std::size_t>(sent));
    }
  }
}

Result<json::value> Link::Call(std::string_view type, json::object message) {
  Send(type, std::move(message));
  ASSAY_TRY(status_);
  std::size_t end = received_.find('\n');
  while (end == std::string::npos) {
    std::array<char, 1U << 14U> buffer{};
    const ssize_t size = TEMP_FAILURE_RETRY(read(socket_.get(), buffer.data(), buffer.size()));
    if (size <= 0) return Fail(ErrorCode::kUnavailable, "Assay's runner did not answer {}", type);
    const std::size_t searched = received_.size();
    received_.append(buffer.data(), static_cast<std::size_t>(size));
    end = received_.find('\n', searched);
  }
  auto reply = ParseJson(std::string_view(received_).substr(0, end));
  received_.erase(0, end + 1);
  if (!reply) reply.error().code = ErrorCode::kUnavailable;
  return reply;
}

}  // namespace assay::client
