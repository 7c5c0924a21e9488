#include "adapters/cargo/nextest_process.h"

#include <csignal>

#include "adapters/client/child.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay::cargo {
namespace {

namespace json = boost::json;

json::object ChangesJson(const client::EnvironmentChanges& changes) {
  json::object object;
  for (const auto& [name, value] : changes) object[name] = value ? json::value(*value) : nullptr;
  return object;
}

}  // namespace

json::object ActingOut(const TestAttempt& attempt) { return {{"attempt", attempt.Json()}}; }

json::object RunningWith(const client::EnvironmentChanges& changes) {
  return {{"env", ChangesJson(changes)}};
}

client::EnvironmentChanges NextestProcess::Hooks(const Path& socket) const {
  client::EnvironmentChanges hooks = start_.RunnerHooks(settings_);
  hooks[kNextestVariable] = socket;
  return hooks;
}

Result<NextestEnd> NextestProcess::Run(HookPolicy& policy, bool shown) {
  const Path socket = start_.start.scratch / Format("nextest-{}", ++runs_);
  auto server = ASSAY_TRY(HookServer::Listen(socket, [&] {
    return [&, run = json::value()](const json::value& message) mutable {
      return OnEvent(policy, message, run);
    };
  }));
  NextestEnd end;
  const std::optional<int> shards = start_.start.sharing ? std::nullopt : start_.start.shards;
  client::ChildSpec spec{
      .argv = shards ? WithThreads(start_.command, *shards) : start_.command.argv(),
      .program = program_,
      .environment = client::WithChanges(start_.environment, Hooks(socket))};
  if (!shown) spec.output.on_bytes = [](std::string_view /*bytes*/) {};
  spec.errors.on_line = [&](std::string_view line) {
    if (line.contains("using target runner") && line.contains(kRunnerHook)) return;
    if (shown) client::PrintErrors(Format("{}\n", line));
    end.output.OnEvent(line);
    if (const auto summary = NextestSummary::Parse(line)) end.summary = summary;
  };
  spec.on_start = [this](pid_t child) {
    const std::scoped_lock lock(mutex_);
    process_ = child;
  };
  const Result<ExitStatus> status = client::RunChild(spec);
  spec.on_start(0);
  server.reset();
  ASSAY_TRY(status_);
  end.status = ASSAY_TRY(status);
  return end;
}

void NextestProcess::Signal(int signal) const {
  if (process_ > 0) kill(process_, signal);
}

json::value NextestProcess::OnEvent(HookPolicy& policy, const json::value& message,
                                    json::value& run) {
  const std::scoped_lock lock(mutex_);
  Result<json::value> reply =
      status_ ? Answer(policy, message, run) : std::unexpected(status_.error());
  if (reply) return *std::move(reply);
  status_ = std::unexpected(reply.error());
  Signal(SIGKILL);
  return ActingOut({.status = {.code = 1}});
}

Result<json::value> NextestProcess::Answer(HookPolicy& policy, const json::value& message,
                                           json::value& run) {
  const std::string type = TextAt(message, "type");
  if (type == "hello") {
    const std::string target = TextAt(message, "target");
    if (!runners_.contains(target)) runners_[target] = ASSAY_TRY(settings_.Runner(target));
    return json::object{{"runner", ArrayOf(runners_[target])},
                        {"env", ChangesJson(start_.Undoing(Hooks({})))},
                        {"reuse", start_.start.reuse}};
  }
  if (type == "listed") {
    std::string listing;
    for (const std::string& name : policy.OnListed(message)) listing += name + ": test\n";
    return json::object{{"listing", listing}};
  }
  if (type == "started") {
    policy.OnStarted(run, static_cast<pid_t>(IntegerAt(message, "pid")));
    return json::value();
  }
  json::object reply;
  if (type == "run") {
    run = message;
    reply = ASSAY_TRY(policy.OnRun(run));
  } else if (type == "ended") {
    reply = ASSAY_TRY(policy.OnEnded(run, TestAttempt::FromJson(message)));
  } else if (!run.is_null()) {
    // Nextest has killed the hook together with its test.
    ASSAY_TRY(policy.OnEnded(run, {.status = {.signal = SIGKILL}, .terminated = true}));
  }
  if (!reply.contains("env")) run = nullptr;
  return reply;
}

}  // namespace assay::cargo
