#include "cli/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/text.h"
#include "cli/commands.h"

namespace assay {
namespace {

constexpr const char* kOverview = R"(Examples:
  assay run -- pytest            run a suite in parallel shards, with no set-up
  assay run                      run every suite in assay.yaml
  assay runs explain             say where the last run's time went
  assay runs rerun --failed      run only what failed in it

Exit codes: 0 passed, 1 failed, 2 bad usage or input, 3 incomplete, 4 no test ran, 5 cancelled.
Runs are kept in $ASSAY_DATA, or else in .assay/ beside the suite file.)";

constexpr const char* kRunExamples = R"(Examples:
  assay run -- pytest -k checkout
  assay run --shards 4 --test-timeout 2m -- ctest --test-dir build
  assay run --report none -- ./smoke-test.sh
  assay run unit integration --junit report.xml --events events.jsonl)";

class Grammar {
 public:
  explicit Grammar(Invocation& invocation) : invocation_(invocation), options_(invocation.options) {
    app_.set_version_flag("--version", "assay " ASSAY_VERSION);
    app_.footer(kOverview);
    app_.add_flag("--json", options_.json)->group("");
    app_.add_option("--server", options_.server)->group("");
    AddRun();
    AddRuns();
    AddPlan();
    AddWhatIf();
  }

  Result<> Parse(std::vector<std::string> arguments) try {
    std::ranges::reverse(arguments);
    app_.parse(arguments);
    if (invocation_.command == nullptr)
      return Invalid("a command is needed\n\n{}", Trim(app_.help()));
    return {};
  } catch (const CLI::Success& done) {
    app_.exit(done);
    invocation_.command = nullptr;
    return {};
  } catch (const CLI::ParseError& error) {
    return Invalid("{}{}; see --help", error.what(), Suggestion());
  }

 private:
  [[nodiscard]] std::string Suggestion() const {
    const CLI::App* deepest = &app_;
    while (!deepest->get_subcommands().empty()) deepest = deepest->get_subcommands().front();
    std::vector<std::string> known;
    for (const CLI::Option* option : deepest->get_options()) known.push_back(option->get_name());
    for (const CLI::App* command : deepest->get_subcommands({}))
      known.push_back(command->get_name());
    for (const std::string& word : app_.remaining(true)) {
      if (const auto nearest = Nearest(word, known)) return Format(" (did you mean {}?)", *nearest);
    }
    return "";
  }

  CLI::App* AddCommand(CLI::App& parent, const std::string& name, const std::string& description,
                       const std::string& examples, CommandFunction function) {
    CLI::App* command = parent.add_subcommand(name, description);
    command->footer(examples);
    command->add_flag("--json", options_.json, "Print only JSON, one object a line");
    command->add_option("--server", options_.server)->group("");
    command->callback([this, function] { invocation_.command = function; });
    return command;
  }

  void AddSuiteFile(CLI::App* command) {
    command->add_option("-f,--file", options_.suite_file, "The suite file (assay.yaml)")
        ->type_name("FILE");
  }

  void AddOverride(CLI::App* command, const std::string& key, const std::string& form,
                   const std::string& description) {
    const auto set = [this, key](const std::string& value) { options_.overrides[key] = value; };
    CLI::Option* option =
        form.empty() ? command->add_flag_callback(
                           FlagFor(key), [set] { set("true"); }, description)
                     : command->add_option_function<std::string>(FlagFor(key), set, description)
                           ->type_name(form);
    option->group("Suite settings, which override the file's");
  }

  void AddOutputs(CLI::App* command) {
    command->add_option("--events", options_.events_file, "Write each result as a line of JSON")
        ->type_name("FILE");
    command->add_option("--junit", options_.junit_file, "Write one merged JUnit report")
        ->type_name("FILE");
    AddOverride(command, "shards", "N|auto", "How many shards to run");
  }

  void AddRun() {
    CLI::App* run =
        AddCommand(app_, "run", "Run suites from the suite file, or the command after --",
                   kRunExamples, RunCommand);
    run->add_option("suites", options_.suites, "Suites to run (all)")->type_name("SUITE");
    AddSuiteFile(run);
    AddOutputs(run);
    run->add_option("--name", options_.name,
                    "The suite name under which a command's timings are kept");
    run->add_option("--urgency", options_.urgency, "Recorded with the run")
        ->type_name("premerge|release|nightly");
    run->add_option("--tenant", options_.tenant, "The team that the run belongs to (default)");
    AddOverride(run, "framework", "NAME", "pytest, ctest, gtest or command (recognised)");
    AddOverride(run, "splitBy", "file|test", "Whether a file may be split between shards");
    AddOverride(run, "timeout", "30m", "Limit for the whole run");
    AddOverride(run, "testTimeout", "2m", "Limit for each test");
    AddOverride(run, "retries", "0|1", "Retry a failed test once (1)");
    AddOverride(run, "failFast", "", "Stop when a test has failed its retry too");
    AddOverride(run, "failOnFlaky", "", "Fail the run if a test needed its retry");
    AddOverride(run, "setup", "COMMAND", "Run this in each shard first");
    AddOverride(run, "list", "COMMAND", "Prints a command's test ids, one a line");
    AddOverride(run, "report", "junit|none", "With none, the command is one test");
  }

  void AddRuns() {
    CLI::App& runs = *app_.add_subcommand("runs", "Look at, cancel or repeat stored runs");
    runs.footer(
        "Examples:\n  assay runs list\n  assay runs show pytest-7f3a\n  assay runs rerun --failed");
    const auto add = [&](const std::string& name, const std::string& description,
                         const std::string& example, CommandFunction function) {
      CLI::App* command = AddCommand(
          runs, name, description, Format("Example:\n  assay runs {} {}", name, example), function);
      AddSuiteFile(command);
      if (function != ListCommand) {
        command->add_option("run", options_.run, "A run's id, or the start of it (the newest)")
            ->type_name("RUN");
      }
      return command;
    };
    CLI::App* list = add("list", "List runs, newest first", "--suite unit --limit 5", ListCommand);
    list->add_option("--suite", options_.suite, "Only this suite's");
    list->add_option("--limit", options_.limit, "At most so many (all)")
        ->check(CLI::Range(1, INT_MAX).description(""));
    add("show", "Print a run's summary", "pytest-7f3a --tests", ShowCommand)
        ->add_flag("--tests", options_.all_tests, "Print every test's final status instead");
    add("events", "Print a run's result events as JSON lines", "pytest-7f3a", EventsCommand);
    CLI::App* logs = add("logs", "Print the output of a run's shards, or of a failed test",
                         "pytest-7f3a --test tests/test_cart.py::test_total", LogsCommand);
    logs->add_option_function<int>(
        "--shard", [this](int shard) { options_.shard = shard; }, "Only this shard's, from 0");
    logs->add_option("--test", options_.test, "The output of this test's failures")
        ->excludes("--shard");
    add("explain", "Say where a run's time went", "pytest-7f3a", ExplainCommand);
    add("cancel", "Cancel a run that another command is running", "pytest-7f3a", CancelCommand);
    CLI::App* rerun = add("rerun", "Run a run's suite again, in its folder", "pytest-7f3a --failed",
                          RerunCommand);
    rerun->add_flag("--failed", options_.failed_only,
                    "Only its failed and missing tests, as a partial run");
    AddOutputs(rerun);
  }

  void AddPlan() {
    CLI::App* plan =
        AddCommand(app_, "plan", "Show how a table of durations would be sharded",
                   "Examples:\n  assay plan --durations times.csv --shards 8\n"
                   "  assay plan --durations last-week.csv --actual today.csv --shards 8",
                   PlanCommand);
    plan->add_option("--durations", options_.durations_file,
                     "A table with the columns test and seconds")
        ->type_name("CSV")
        ->required();
    plan->add_option("--shards", options_.shards, "How many shards")
        ->check(CLI::Range(1, kMaxShards))
        ->required();
    plan->add_option("--actual", options_.actual_file,
                     "Play out these tests and true times instead")
        ->type_name("CSV");
  }

  void AddWhatIf() {
    const std::string example = "Example:\n  assay whatif admission release-morning.yaml";
    CLI::App& whatif = *app_.add_subcommand("whatif", "Try a decision, with no stored state");
    whatif.footer(example);
    AddCommand(whatif, "admission",
               "Say whether a workload would start under quotas, and whom it would preempt",
               example, WhatIfAdmissionCommand)
        ->add_option("file", options_.case_file,
                     "Queues, running workloads and a pending one, in YAML or JSON")
        ->type_name("FILE")
        ->required();
  }

  Invocation& invocation_;
  Options& options_;
  CLI::App app_{"Assay runs test suites in parallel shards and gives one honest verdict.", "assay"};
};

}  // namespace

std::string FlagFor(std::string_view suite_key) {
  std::string flag = "--";
  for (const char letter : suite_key)
    flag += std::isupper(letter) != 0 ? Format("-{}", letter) : std::string(1, letter);
  return Lowercase(flag);
}

Result<Invocation> ParseCommandLine(std::vector<std::string> arguments) {
  Invocation invocation;
  if (const auto dashes = std::ranges::find(arguments, "--"); dashes != arguments.end()) {
    invocation.options.command.emplace(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  ASSAY_TRY(Grammar(invocation).Parse(std::move(arguments)));
  if (invocation.options.command && invocation.command != nullptr &&
      invocation.command != RunCommand) {
    return Invalid("only `assay run` takes a command after --");
  }
  return invocation;
}

}  // namespace assay
