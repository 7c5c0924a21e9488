#include "adapters/cargo/cargo_start.h"

#include <algorithm>

#include "adapters/client/trace_marks.h"
#include "adapters/hook.h"
#include "base/text.h"

namespace assay::cargo {
namespace {

// Globs for what cargo and the coverage runtime write.
std::vector<std::string> ManagedFiles(const CargoCommand& command, const Environment& environment) {
  std::vector<std::string> globs = {"**/*.profraw", "**/Cargo.lock", "**/target/**"};
  std::vector<std::string> folders = command.Values({"--target-dir"});
  folders.push_back(ValueOf(environment, "CARGO_TARGET_DIR"));
  for (const std::string& folder : folders) {
    const Path name = (Path(folder) / "").parent_path().filename();
    if (!name.empty() && name != "." && name != "..")
      globs.push_back(Format("**/{}/**", name.native()));
  }
  return globs;
}

}  // namespace

std::string RunnerHookLine(const Path& hooks, const std::string& target) {
  return Format("{} {}", (hooks / kRunnerHook).native(), target);
}

Environment WithoutCargoHooks(Environment environment) {
  const Path hooks = ValueOf(environment, kHooksVariable);
  for (const std::string& target : HostTargets()) {
    const auto runner = environment.find(RunnerVariable(target));
    const std::string line = RunnerHookLine(hooks, target);
    if (runner == environment.end() || !runner->second.starts_with(line)) continue;
    runner->second = std::string(Trim(runner->second.substr(line.size())));
    if (runner->second.empty()) environment.erase(runner);
  }
  if (ValueOf(environment, "RUSTDOC") == hooks / kRustdocHook) environment.erase("RUSTDOC");
  return environment;
}

bool IsTestProgram(const std::string& path) {
  constexpr std::size_t kHashDigits = 16;
  const std::string stem = Path(path).stem();
  const std::size_t dash = stem.find_last_not_of("0123456789abcdef");
  return dash != std::string::npos && stem[dash] == '-' && stem.size() - dash - 1 == kHashDigits;
}

std::unexpected<Error> ExecOnPath(std::span<const std::string> argv,
                                  const Environment& environment) {
  const auto program = FindProgram(argv.front(), environment, ".");
  if (!program) return Invalid("cannot start {}: it is not on the PATH", argv.front());
  return Exec(*program, argv, environment);
}

Result<std::optional<CargoStart>> CargoStart::Open(CargoCommand command, const Path& folder,
                                                   const Environment& environment,
                                                   const std::string& invocation) {
  if (ValueOf(environment, kAdapterSocketVariable).empty() || !environment.contains(kHooksVariable))
    return std::optional<CargoStart>();
  client::Link link = ASSAY_TRY(client::Link::Connect(environment));
  client::Start start = ASSAY_TRY(link.Open({.framework = "cargo",
                                             .invocation = invocation,
                                             .ignore = ManagedFiles(command, environment),
                                             .early_natives = true,
                                             .keeps_ignored = true},
                                            environment));
  if (start.alone) return std::optional<CargoStart>();
  Environment users = client::WithChanges(WithoutCargoHooks(environment), start.env);
  return CargoStart{.link = std::move(link),
                    .start = std::move(start),
                    .command = std::move(command),
                    .folder = folder,
                    .environment = std::move(users),
                    .hooks = environment.at(kHooksVariable)};
}

Result<CargoSettings> CargoStart::Settings(const Path& cargo) const {
  if (std::ranges::any_of(command.Values({"--config"}), [](const std::string& value) {
        return value.contains(".runner") && !value.contains("cfg(");
      })) {
    return Invalid(
        "a target runner that --config sets by name displaces Assay's hook; set it in "
        ".cargo/config.toml or in the environment");
  }
  return CargoSettings::Read(cargo, command, folder, environment);
}

client::EnvironmentChanges CargoStart::RunnerHooks(const CargoSettings& settings) const {
  client::EnvironmentChanges changes;
  for (const std::string& target : settings.targets())
    changes[RunnerVariable(target)] = RunnerHookLine(hooks, target);
  return changes;
}

client::EnvironmentChanges CargoStart::Undoing(const client::EnvironmentChanges& changes) const {
  client::EnvironmentChanges undoing;
  for (const auto& [name, value] : changes) {
    undoing[name] = environment.contains(name) ? std::optional(environment.at(name)) : std::nullopt;
  }
  return undoing;
}

std::string CargoStart::Reproducing(std::vector<std::string> words) const {
  const Path way = folder.lexically_relative(start.folder);
  std::string line = way.empty() || way == "." ? "" : Format("cd {} && ", ShellQuote(way.native()));
  for (const char* name : {"RUSTFLAGS", "RUSTDOCFLAGS", "CARGO_BUILD_TARGET", "NEXTEST_PROFILE"}) {
    if (environment.contains(name))
      line += Format("{}={} ", name, ShellQuote(environment.at(name)));
  }
  // Tools such as cargo-llvm-cov give paths that hold only on this machine.
  for (std::string& word : words) {
    if (word.starts_with('/') && IsInside(word, start.folder))
      word = Path(word).lexically_relative(folder);
  }
  return line + ShellJoin(words);
}

std::string CargoStart::DigestOfLaunch(const client::ChildSpec& launch) const {
  const auto program = FindProgram(launch.argv.front(), launch.environment, launch.folder);
  // These name the run, and the pipe through which cargo shares out jobs.
  const client::EnvironmentChanges passing = {{"NEXTEST_RUN_ID", {}}, {"CARGO_MAKEFLAGS", {}}};
  return client::PortableDigest(
      Format("{}\n{}\n{}\n{}", launch.folder.native(), program.value_or("").native(),
             ShellJoin(launch.argv),
             client::VariablesChanged(client::WithChanges(environment, passing),
                                      client::WithChanges(launch.environment, passing))),
      start);
}

Result<int> CargoStart::End(Result<int> code) {
  if (!code) {
    link.RefuseFor(code.error());
    static_cast<void>(link.Flush());
    return code;
  }
  ASSAY_TRY(link.End(*code));
  return code;
}

}  // namespace assay::cargo
