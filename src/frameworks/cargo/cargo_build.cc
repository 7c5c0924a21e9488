#include "frameworks/cargo/cargo_build.h"

#include <re2/re2.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "base/text.h"
#include "frameworks/native_program.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr std::string_view kCargoHookSource =
#include "frameworks/cargo/assay_cargo_hook.sh.inc"
    ;

constexpr std::string_view kLibtestOption = "exclude-should-panic";

std::string MachineName() {
  utsname system{};
  uname(&system);
  return system.machine;
}

// Cargo takes a runner from the environment only for a target that it names.
Environment CargoHookVariables(const LaunchHook& hook, const Environment& users) {
  const auto rustdoc = users.find("RUSTDOC");
  Environment variables = {{LaunchHook::kVariable, hook.path()},
                           {"RUSTDOC", hook.path()},
                           {"ASSAY_RUSTDOC", rustdoc == users.end() ? "rustdoc" : rustdoc->second}};
  std::string machine = MachineName();
  for (char& letter : machine) letter = static_cast<char>(std::toupper(letter));
  for (const char* library : {"GNU", "MUSL"}) {
    variables[Format("CARGO_TARGET_{}_UNKNOWN_LINUX_{}_RUNNER", machine, library)] =
        LaunchHook::kCommand;
  }
  return variables;
}

// The hook takes its place, and tests that pass without their valgrind have not passed.
std::optional<Path> FindConfiguredRunner(Path folder) {
  const RE2 setting(Format(
      R"((?m)^\s*\[target\.[^\n]*(?:{}-unknown-linux|cfg\((?:unix|all\(\)|target_os *= *\\?"linux))[^\n]*\n(?:[^\[\n][^\n]*\n|\n)*?\s*runner\s*=)",
      MachineName()));
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    for (const char* name : {".cargo/config.toml", ".cargo/config"}) {
      if (RE2::PartialMatch(ReadFile(folder / name, kMaxConfigBytes).value_or(""), setting))
        return folder / name;
    }
  }
  return std::nullopt;
}

// Returns what it passes to the harness. The runner that cargo gave it is the hook.
std::vector<std::string> SplitRustdocArguments(CargoProgram& program) {
  const std::vector<std::string>& argv = program.launch.argv;
  std::vector<std::string> for_harness;
  for (std::size_t at = 1; at < argv.size(); ++at) {
    if (argv[at] == "--test-args" && at + 1 < argv.size()) {
      for (const std::string_view word : Split(argv[++at], ' ')) {
        if (!word.empty()) for_harness.emplace_back(word);
      }
    } else if (argv[at] == "--test-runtool" || argv[at] == "--test-runtool-arg") {
      ++at;
    } else {
      program.own_arguments.push_back(argv[at]);
    }
  }
  return for_harness;
}

Result<CargoProgram> ReadCargoProgram(RecordedLaunch recorded, const Environment& hook_variables) {
  CargoProgram program{.launch = std::move(recorded)};
  RecordedLaunch& launch = program.launch;
  if (launch.environment.contains("NEXTEST"))
    return Invalid("a script hides nextest; make `cargo nextest run` the suite's command");
  if (const auto file = FindConfiguredRunner(launch.folder)) {
    return Invalid(
        "Assay needs cargo's target runner for itself, and {} sets one; set `report: none`",
        file->native());
  }
  for (const auto& [name, value] : hook_variables) launch.environment.erase(name);
  program.package = launch.environment["CARGO_PKG_NAME"];

  std::vector<std::string> for_harness(launch.argv.begin() + 1, launch.argv.end());
  if (launch.argv.front() == hook_variables.at("ASSAY_RUSTDOC")) {
    program.harness = RustHarness::kRustdoc;
    for_harness = SplitRustdocArguments(program);
  } else if (!IsProgramHolding(launch.folder / launch.argv.front(), {kLibtestOption})) {
    program.harness = RustHarness::kCustom;
    program.own_arguments = for_harness;
  }
  program.options = LibtestOptions::Parse(for_harness);
  if (program.options.lists) return Invalid("--list runs no test; leave it out");
  return program;
}

Result<std::vector<CargoProgram>> ReadCargoPrograms(const LaunchHook& hook,
                                                    const Environment& hook_variables) {
  std::vector<RecordedLaunch> launches = ASSAY_TRY(hook.Launches());
  std::vector<CargoProgram> programs;
  programs.reserve(launches.size());
  for (RecordedLaunch& launch : launches)
    programs.push_back(ASSAY_TRY(ReadCargoProgram(std::move(launch), hook_variables)));
  std::set<std::string> builds;
  for (const CargoProgram& program : programs) {
    if (program.harness != RustHarness::kRustdoc)
      builds.insert(ASSAY_TRY(ReadFile(program.launch.entry / "parent", 32)));
  }
  if (builds.size() > 1) {
    return Invalid(
        "the command starts cargo test more than once, and a later build may replace the programs "
        "that earlier tests use; make each start a suite, with a CARGO_TARGET_DIR of its own");
  }
  return programs;
}

}  // namespace

std::vector<std::string> CargoProgram::Arguments(const std::vector<std::string>& more) const {
  std::vector<std::string> arguments = own_arguments;
  if (harness == RustHarness::kCustom) return arguments;
  for (const auto* words : {&options.others, &more}) {
    for (const std::string& word : *words) {
      if (harness == RustHarness::kRustdoc) arguments.emplace_back("--test-args");
      arguments.push_back(word);
    }
  }
  return arguments;
}

void CargoBuildOutput::Hear(std::string_view line) {
  constexpr int kShownLines = 2;  // The complaint and its place.
  const std::string plain = Printable(line);
  broken_ |= plain.starts_with("error: could not compile");
  ran_tests_ |= plain.starts_with("test result: ");
  if (lines_of_error_ == kShownLines || (lines_of_error_ == 0 && !plain.starts_with("error")))
    return;
  first_error_ += "\n" + plain;
  ++lines_of_error_;
}

bool CargoBuildOutput::Conclude(Shard& shard, const Termination& end) const {
  if (broken_ && !end.Disturbed())
    shard.GiveUp(Cause::kTest, Format("the tests do not build: {}", Trim(first_error_)));
  return shard.Conclude({});
}

std::optional<std::vector<CargoProgram>> BuildCargoPrograms(Shard& shard) {
  if (RefuseLaterSteps(shard, R"(\bcargo(?: +[-+]\S+)* +t(?:est)?\b)")) return std::nullopt;
  const auto hook = LaunchHook::Write(shard.NewFile("cargo"), kCargoHookSource);
  if (!hook) {
    shard.GiveUp(Cause::kPlatform, hook.error().message);
    return std::nullopt;
  }
  const Environment variables = CargoHookVariables(*hook, shard.environment());
  bool hook_displaced = std::ranges::any_of(variables, [&](const auto& variable) {
    return variable.first.ends_with("_RUNNER") && shard.environment().contains(variable.first);
  });
  if (!hook_displaced) {
    CargoBuildOutput output;
    const Termination end =
        shard.Run({.argv = shard.claim().suite.command.Argv(),
                   .variables = variables,
                   .on_output = [&](std::string_view line) { output.Hear(line); }});
    hook_displaced = output.ran_tests() && !end.cut_short;
    if (!hook_displaced && !output.Conclude(shard, end)) return std::nullopt;
  }
  auto programs = hook_displaced
                      ? Invalid(
                            "Assay needs cargo's target runner and RUSTDOC for itself, and tests "
                            "built for this machine; otherwise set `report: none`")
                      : ReadCargoPrograms(*hook, variables);
  if (programs) return std::move(*programs);
  shard.GiveUpOn(programs.error());
  return std::nullopt;
}

}  // namespace assay
