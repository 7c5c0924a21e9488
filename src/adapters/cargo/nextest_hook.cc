#include "adapters/cargo/nextest_hook.h"

#include <algorithm>
#include <csignal>

#include "adapters/cargo/cargo_start.h"
#include "adapters/client/child.h"
#include "adapters/client/decoding.h"
#include "adapters/client/link.h"
#include "adapters/client/natives.h"
#include "adapters/hook.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay::cargo {
namespace {

namespace json = boost::json;

volatile std::sig_atomic_t was_terminated = 0;  // NOLINT(*-avoid-non-const-global-variables)

// Nextest signals the whole process group, so the test has the signal too, and the hook can wait.
void OutlastSignals() {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGQUIT})
    static_cast<void>(std::signal(signal, [](int /*signal*/) { was_terminated = 1; }));
}

Result<int> List(client::Link& link, const client::ChildSpec& spec, json::object about) {
  const ProcessOutput listing = ASSAY_TRY(client::CaptureChild(spec));
  client::PrintErrors(listing.errors);
  about["listing"] = listing.output;
  about["ignored"] = spec.argv.back() == "--ignored";
  about["folder"] = std::filesystem::current_path().native();
  about["package"] = ValueOf(spec.environment, "CARGO_PKG_NAME");
  about["argv"] = ArrayOf(spec.argv);
  about["variables"] = ObjectOf(spec.environment);
  if (!listing.status.Is(0)) {
    client::PrintOutput(listing.output);
    return client::ExitLike(listing.status);
  }
  client::PrintOutput(TextAt(ASSAY_TRY(link.Call("listed", std::move(about))), "listing"));
  return 0;
}

Result<TestAttempt> RunOnce(client::Link& link, client::ChildSpec spec) {
  TestAttempt attempt;
  spec.output.on_bytes = [&](std::string_view bytes) {
    client::PrintOutput(bytes);
    AppendClipped(attempt.output, bytes, kMaxTestOutputBytes);
  };
  spec.errors.on_bytes = [&](std::string_view bytes) {
    client::PrintErrors(bytes);
    AppendClipped(attempt.errors, bytes, kMaxTestOutputBytes);
  };
  spec.on_start = [&](pid_t child) { link.Send("started", {{"pid", child}}); };
  // Nextest finds a leak by the streams that a test's children keep open.
  spec.relays_leftovers = true;
  const SteadyClock clock;
  const TimePoint started = clock.Now();
  attempt.status = ASSAY_TRY(client::RunChild(spec));
  attempt.duration = clock.Now() - started;
  attempt.terminated = was_terminated != 0;
  return attempt;
}

Result<int> Run(client::Link& link, const client::ChildSpec& spec, json::object about) {
  const auto number = [&](const char* name) {
    return ParseInteger(ValueOf(spec.environment, name)).value_or(0);
  };
  about["attempt"] = number("NEXTEST_ATTEMPT");
  about["attempts"] = number("NEXTEST_TOTAL_ATTEMPTS");
  about["threads"] = number("NEXTEST_TEST_THREADS");
  OutlastSignals();
  json::value reply = ASSAY_TRY(link.Call("run", std::move(about)));
  TestAttempt attempt = TestAttempt::FromJson(ValueAt(reply, "attempt"));
  client::PrintOutput(attempt.output);
  client::PrintErrors(attempt.errors);
  while (ValueAt(reply, "env").is_object()) {
    client::ChildSpec placed = spec;
    placed.environment = client::WithChanges(spec.environment, client::ChangesAt(reply, "env"));
    attempt = ASSAY_TRY(RunOnce(link, std::move(placed)));
    reply = ASSAY_TRY(link.Call("ended", attempt.Json()));
  }
  return client::ExitLike(attempt.status);
}

}  // namespace

json::object TestAttempt::Json() const {
  return {{"code", status.code},
          {"signal", status.signal},
          {"terminated", terminated},
          {"microseconds", duration.count()},
          {"output", client::PackBytes(output)},
          {"errors", client::PackBytes(errors)}};
}

TestAttempt TestAttempt::FromJson(const json::value& json) {
  return {.status = {.code = static_cast<int>(IntegerAt(json, "code")),
                     .signal = static_cast<int>(IntegerAt(json, "signal"))},
          .terminated = FlagAt(json, "terminated"),
          .duration = Duration(IntegerAt(json, "microseconds")),
          .output = client::UnpackBytes(ValueAt(json, "output")).value_or(""),
          .errors = client::UnpackBytes(ValueAt(json, "errors")).value_or("")};
}

Result<int> ServeNextest(const std::string& target, std::span<const std::string> argv,
                         const Environment& environment) {
  client::Link link = ASSAY_TRY(
      client::Link::Connect({{kAdapterSocketVariable, ValueOf(environment, kNextestVariable)}}));
  const json::value hello = ASSAY_TRY(link.Call("hello", {{"target", target}}));
  client::ChildSpec spec{.environment =
                             client::WithChanges(environment, client::ChangesAt(hello, "env"))};
  for (const json::value& word : ItemsAt(hello, "runner")) spec.argv.emplace_back(word.as_string());
  spec.argv.insert(spec.argv.end(), argv.begin(), argv.end());

  // A wrapper script may stand before the program, and a setup script may run anything.
  const auto option = std::ranges::find_if(
      argv, [](const std::string& word) { return word == "--list" || word == "--exact"; });
  const auto program = std::find_if(std::make_reverse_iterator(option), argv.rend(), IsTestProgram);
  if (program != argv.rend() && argv.end() - option > 1 &&
      environment.contains("NEXTEST_EXECUTION_MODE")) {
    if (*option == "--list") return List(link, spec, {{"program", *program}});
    if (FlagAt(hello, "reuse")) spec.marks = "heed";
    return Run(link, spec, {{"program", *program}, {"test", *(option + 1)}});
  }
  return ExecOnPath(spec.argv, spec.environment);
}

}  // namespace assay::cargo
