#pragma once

#include <optional>
#include <string>

#include "adapters/cargo/cargo_settings.h"
#include "adapters/client/child.h"
#include "adapters/client/link.h"

namespace assay::cargo {

// The names of the stand-ins that cargo is told to run.
inline constexpr const char* kRunnerHook = "cargo-runner";
inline constexpr const char* kRustdocHook = "cargo-rustdoc";
// Holds the folder of the stand-ins.
inline constexpr const char* kHooksVariable = "ASSAY_CARGO_HOOKS";

// What a target's runner variable holds to have cargo run the hook.
std::string RunnerHookLine(const Path& hooks, const std::string& target);
// Takes out what the adapter's hook has put into the runner variables and RUSTDOC.
Environment WithoutCargoHooks(Environment environment);

// Whether it is a path that cargo gives a test program, and not one that `cargo run` uses.
bool IsTestProgram(const std::string& path);
// Replaces this process with a program on the PATH of `environment`. Returns only an error.
std::unexpected<Error> ExecOnPath(std::span<const std::string> argv,
                                  const Environment& environment);

// One open start of `cargo test` or nextest.
struct CargoStart {
  client::Link link;
  client::Start start;
  CargoCommand command;
  Path folder;              // Where the command runs.
  Environment environment;  // The user's own.
  Path hooks;

  // Nothing where the tool must be left alone. `invocation` names a cargo that has other starts.
  static Result<std::optional<CargoStart>> Open(CargoCommand command, const Path& folder,
                                                const Environment& environment,
                                                const std::string& invocation = "");

  // Reads the user's settings. It fails where the command's own would displace the hook.
  [[nodiscard]] Result<CargoSettings> Settings(const Path& cargo) const;
  // Variables that send each test program to the runner hook, and the changes that undo them.
  [[nodiscard]] client::EnvironmentChanges RunnerHooks(const CargoSettings& settings) const;
  [[nodiscard]] client::EnvironmentChanges Undoing(const client::EnvironmentChanges& changes) const;
  // A shell line that runs `words` as this start was run, for someone in the suite's folder.
  [[nodiscard]] std::string Reproducing(std::vector<std::string> words) const;
  // Returns a digest of how cargo starts a test program. It stands for all that cargo has read to
  // decide that, which is otherwise no input.
  [[nodiscard]] std::string DigestOfLaunch(const client::ChildSpec& launch) const;
  // Says that the tool is about to exit, and returns its exit code. An error refuses the command.
  Result<int> End(Result<int> code);
};

}  // namespace assay::cargo
