#include "frameworks/cargo/nextest_adapter.h"

#include <re2/re2.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <map>

#include "base/text.h"
#include "frameworks/cargo/cargo_build.h"
#include "frameworks/cargo/nextest_command.h"
#include "frameworks/cargo/rust_failure.h"
#include "frameworks/cargo/rust_target.h"
#include "frameworks/process_series.h"

namespace assay {
namespace {

constexpr std::string_view kNextestHookSource =
#include "frameworks/cargo/assay_nextest_hook.sh.inc"
    ;
constexpr int kNextestTestsFailed = 100;
// Nextest tries each filterset on each test, and all arguments together hold 2 MiB.
constexpr std::size_t kMaxNextestFiltersBytes = 256U << 10U;
// Before its first test it waits for cargo's lock and runs the setup scripts.
constexpr std::size_t kTestTimeoutsForNextest = 1000;

std::string NextestText(const boost::json::value& object, std::string_view key) {
  const boost::json::value* value = object.as_object().if_contains(key);
  return value == nullptr || !value->is_string() ? "" : std::string(value->get_string());
}

Command WithNextestHook(Command command) {
  static const RE2 kCall(R"([^\s;&|('"]*cargo(?:-nextest)?(?:\s+[-+]\S+)*\s+nextest\s+r(?:un)?\b)");
  const auto hook_line = [](std::string& line) {
    return RE2::GlobalReplace(&line, kCall, R"("$ASSAY_HOOK" \0)") > 0;
  };
  if (hook_line(command.shell) || std::ranges::any_of(command.words, hook_line)) return command;
  command = {.shell = command.Text()};
  hook_line(command.shell);
  return command;
}

// Nextest itself lists and runs, so its profiles, scripts, retries and timeouts all hold. A process
// takes no two tests of one name, since its events do not tell a library from a binary of its name.
class NextestAdapter final : public Adapter {
 public:
  explicit NextestAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (!LearnCommand() || !List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    const Test& test = tests_[position];
    std::string before;
    RE2::PartialMatch(
        shard_.claim().suite.command.Text(),
        R"(^((?:[^'"(]|'[^']*'|"[^"]*")*?)[^\s'"(]*cargo(?:-nextest)?(?:\s+[-+]\S+)*\s+nextest\s+r)",
        &before);
    return Format("{}{} {}", before, ShellQuote(call_.argv.front()),
                  ShellJoin(Words().Run({"-E", NextestFilter(test.binary, test.name)})));
  }

 private:
  struct Test {
    std::string binary;
    std::string name;
    bool ignored = false;
  };

  [[nodiscard]] NextestCommand Words() const { return NextestCommand(call_.argv); }

  bool LearnCommand() {
    const auto hook = LaunchHook::Write(shard_.NewFile("nextest"), kNextestHookSource);
    if (!hook) {
      shard_.GiveUp(Cause::kPlatform, hook.error().message);
      return false;
    }
    shard_.Run({.argv = WithNextestHook(shard_.claim().suite.command).Argv(),
                .variables = {{LaunchHook::kVariable, hook->path()}}});
    if (!shard_.Conclude({})) return false;
    const auto calls = hook->Launches();
    const bool also_cargo_test = RE2::PartialMatch(shard_.claim().suite.command.Text(),
                                                   R"(cargo(\s+[-+]\S+)*\s+t(est)?(\s|$))");
    if (!calls || calls->size() != 1 || also_cargo_test) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command must run `cargo nextest run` once, and no other tests; make each "
                    "a suite");
      return false;
    }
    call_ = calls->front();
    if (const std::string option = Words().unsupported(); !option.empty()) {
      shard_.GiveUp(Cause::kEnvironment,
                    Format("with {} nextest does not run each test once; leave it out", option));
      return false;
    }
    return true;
  }

  bool List() {
    std::string listed;
    CargoBuildOutput output;
    Launch launch = Relaunch(shard_, call_, Words().List());
    launch.on_output = [&](std::string_view line) { output.Hear(line); };
    // It is one line, which may come in pieces.
    launch.on_data = [&](std::string_view line) {
      if (line.starts_with(R"({"rust-build-meta")")) listed.clear();
      listed += line;
    };
    if (!output.Conclude(shard_, shard_.Run(launch))) return false;
    try {
      const boost::json::value parsed = boost::json::parse(listed);
      for (const auto& [binary, suite] : parsed.at("rust-suites").as_object())
        AddUnits(binary, suite);
    } catch (const std::exception& error) {
      shard_.GiveUp(Cause::kEnvironment, Format("cannot read nextest's list: {}", error.what()));
      return false;
    }
    listing_.stop_after_failures = Words().stop_after_failures();
    shard_.List(listing_);
    return true;
  }

  void AddUnits(std::string_view binary, const boost::json::value& suite) {
    const RustTarget target(NextestText(suite, "binary-path"), NextestText(suite, "cwd"),
                            NextestText(suite, "package-name"));
    for (const auto& [name, test] : suite.at("testcases").as_object()) {
      const boost::json::value& match = test.at("filter-match");
      const bool ignored =
          NextestText(match, "reason") == "ignored" && test.at("ignored").as_bool();
      if (NextestText(match, "status") == "mismatch" && !ignored) continue;
      tests_.push_back(
          {.binary = std::string(binary), .name = std::string(name), .ignored = ignored});
      listing_.units.push_back(target.UnitFor(name));
    }
  }

  void RunBatch(std::vector<Task> tasks) {
    std::ranges::sort(tasks, {}, &Task::position);
    ProcessSeries series(shard_);
    for (auto next = tasks.begin(); next != tasks.end();) {
      std::vector<std::string> filters;
      waiting_.clear();
      for (std::size_t bytes = 0; next != tasks.end() && bytes < kMaxNextestFiltersBytes &&
                                  !waiting_.contains(tests_[next->position].name);
           ++next) {
        const Test& test = tests_[next->position];
        if (test.ignored) {
          shard_.Observe(next->position, {.outcome = Outcome::kSkipped});
          shard_.Complete(next->position);
          continue;
        }
        waiting_[test.name] = next->position;
        filters.push_back("--filterset=" + NextestFilter(test.binary, test.name));
        bytes += filters.back().size();
      }
      if (!filters.empty() && !Run(std::move(filters), series)) break;
    }
    series.Conclude();
  }

  bool Run(std::vector<std::string> words, ProcessSeries& series) {
    words.insert(words.end(),
                 {"--test-threads=1", shard_.fail_fast() ? "--fail-fast" : "--no-fail-fast",
                  "--message-format=libtest-json-plus", "--message-format-version=0.1"});
    Launch launch = Relaunch(shard_, call_, Words().Run(words));
    launch.variables["NEXTEST_EXPERIMENTAL_LIBTEST_JSON"] = "1";
    account_ = {.failure_code = kNextestTestsFailed};
    launch.on_output = [&](std::string_view line) { account_.KeepLine(line); };
    launch.on_data = [&](std::string_view line) { Hear(line); };
    shard_.BeginUnwatched(kTestTimeoutsForNextest);
    const Termination end = shard_.Run(launch);
    return series.Admit("nextest", end, account_);
  }

  // A name reads "package::program$test", and after retries "package::program$test#3".
  void Hear(std::string_view line) {
    boost::json::error_code error;
    const boost::json::value event = boost::json::parse(line, error);
    if (!event.is_object() || NextestText(event, "type") != "test") return;
    const std::string full_name = NextestText(event, "name");
    const std::string name = full_name.substr(full_name.find('$') + 1);
    auto test = waiting_.find(name);
    const bool reran = test == waiting_.end();
    if (reran) test = waiting_.find(name.substr(0, name.rfind('#')));
    if (test == waiting_.end()) return;

    const std::string step = NextestText(event, "event");
    account_.test_running = step == "started";
    if (account_.test_running) {
      shard_.Begin(test->second);
      return;
    }
    Observation result = {.outcome = Outcome::kPassed, .reran = reran};
    if (step != "ok") {
      result = DescribeRustFailure(NextestText(event, "stdout"));
      if (const std::string reason = NextestText(event, "reason"); !reason.empty())
        result.message = reason;
      account_.failed = true;
    }
    const boost::json::value* seconds = event.get_object().if_contains("exec_time");
    if (seconds != nullptr && seconds->is_double())
      result.duration = FromSeconds(seconds->get_double());
    shard_.Observe(test->second, std::move(result));
    shard_.Complete(test->second);
    waiting_.erase(test);
  }

  Shard& shard_;
  RecordedLaunch call_;
  Listing listing_{.framework = "cargo", .dispatch = Dispatch::kBatch};
  std::vector<Test> tests_;  // By position.
  std::map<std::string, Position> waiting_;
  ProcessAccount account_;
};

}  // namespace

std::unique_ptr<Adapter> MakeNextestAdapter(Shard& shard) {
  return MakeAdapter<NextestAdapter>(shard);
}

}  // namespace assay
