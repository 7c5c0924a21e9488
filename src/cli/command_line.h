#pragma once

// Commands are described as data, so that only one file has to compile the parser. A command has a
// struct of options, which lists its own arguments:
//
//   struct DeleteOptions : CommonOptions {
//     std::string name;
//     Arguments Declare() override { return {{"NAME", &name, "Its name", true}}; }
//   };
//   Result<ExitCode> Delete(const DeleteOptions& options);
//
//   MakeCommand("secrets delete", "Remove a secret", {"DB_PASSWORD"}, Delete)

#include <functional>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "base/enum_names.h"
#include "cli/exit_code.h"
#include "schema/choices.h"

namespace assay {

struct WholeNumber {
  std::optional<std::int64_t>* value = nullptr;
  std::int64_t least = 0;
  std::int64_t most = INT32_MAX;
};

// Is given the argument's value, or "true" for a switch.
using Setter = std::function<void(const std::string&)>;

struct Argument {
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, WholeNumber, Setter>;

  std::string spelling;  // "--limit N", "-f,--file FILE", "--follow", or "RUN" for one by position.
  Target target;
  std::string help;
  bool required = false;
  bool never_empty = false;    // So that a pipeline's unset variable cannot turn a check off.
  bool takes_several = false;  // One use of the flag may be followed by several values.
  std::string heading;         // Of its group in --help.
};

using Arguments = std::vector<Argument>;

inline Argument NeverEmpty(Argument argument) {
  argument.never_empty = true;
  return argument;
}

inline Argument ReasonArgument(std::string& reason) {
  return {"--reason TEXT", &reason, "Why, for the audit log"};
}

inline Argument OutArgument(std::string& file) {
  return {"--out FILE", &file, "Write it to this file"};
}

// Joins groups of arguments, in order.
Arguments Concat(const std::vector<Arguments>& groups);

// The options that say where a command works. Every command has the first two. It has one of the
// others only if it lists that argument.
struct CommonOptions {
  virtual ~CommonOptions() = default;

  bool json = false;
  std::string server;
  std::string suite_file;
  std::string data;
  std::string tenant;
  std::string repository;
  std::optional<std::vector<std::string>> command;  // The words after "--".

  Argument SuiteFileArgument() {
    return {"-f,--file FILE", &suite_file, "The suite file (assay.yaml)"};
  }
  Argument TenantArgument() {
    return {"--tenant NAME", &tenant, "The team (the token's own, or else default)"};
  }
  Argument RepositoryArgument() {
    return {"--repository NAME", &repository, "Such as payments/shop (the checkout's)"};
  }
  // Returns the command's own arguments, which point into this object.
  virtual Arguments Declare() { return {}; }
};

// The options of a command that takes only --tenant, only -f, or only those two.
struct TenantOptions : CommonOptions {
  Arguments Declare() override { return {TenantArgument()}; }
};
struct FolderOptions : CommonOptions {
  Arguments Declare() override { return {SuiteFileArgument()}; }
};
struct TenantFolderOptions : CommonOptions {
  Arguments Declare() override { return {TenantArgument(), SuiteFileArgument()}; }
};

struct CommandSpec {
  std::string name;  // "runs list", which must come after "runs".
  std::string summary;
  std::vector<std::string> examples;  // Each without the command's own name.
  // A command that only holds others has none of the rest.
  Arguments arguments;
  CommonOptions* options = nullptr;
  std::function<Result<ExitCode>()> run;
  bool takes_command = false;  // After "--".
};
using Commands = std::vector<CommandSpec>;

// Options with this member take a command after "--".
template <typename T>
concept TakesCommand = T::kTakesCommand;

// T derives from CommonOptions.
template <typename T>
CommandSpec MakeCommand(const std::string& name, const std::string& summary,
                        const std::vector<std::string>& examples,
                        Result<ExitCode> (*perform)(const T&)) {
  const auto options = std::make_shared<T>();
  return {.name = name,
          .summary = summary,
          .examples = examples,
          .arguments = options->Declare(),
          .options = options.get(),
          .run = [options, perform] { return perform(*options); },
          .takes_command = TakesCommand<T>};
}

// Returns the whole line to type, from one of the command's examples.
std::string ExampleLine(const CommandSpec& command, const std::string& example);

// Fills in the options of the command that the arguments name, and returns that command. It
// returns null if it has printed the help or the version.
Result<const CommandSpec*> ParseCommandLine(const Commands& commands,
                                            std::vector<std::string> arguments);

// Returns the flag for a key of the suite file: "--test-timeout" for "testTimeout".
std::string FlagFor(std::string_view suite_key);

// Reads the value of a flag that takes one of an enum's names. It is empty if none was given.
template <NamedEnum E>
Result<std::optional<E>> ChoiceOf(std::string_view flag, const std::string& value) {
  if (value.empty()) return std::nullopt;
  const Result<E> choice = ParseChoice<E>(value);
  if (!choice) return Invalid("{}: {}", flag, choice.error().message);
  return *choice;
}

}  // namespace assay
