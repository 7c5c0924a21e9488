#pragma once

#include <variant>

#include "cli/exit_code.h"
#include "cli/options.h"

namespace assay {

// Sets Options::overrides.
struct SuiteKey {
  std::string key;
};

struct WholeNumber {
  std::optional<std::int64_t> Options::* value = nullptr;
  std::int64_t least = 0;
  std::int64_t most = INT32_MAX;
};

struct Argument {
  std::string spelling;  // "--limit N", "-f,--file FILE", "--follow", or "RUN" for one by position.
  std::variant<bool Options::*, std::string Options::*, std::vector<std::string> Options::*,
               WholeNumber, SuiteKey>
      target;
  std::string help;
  bool required = false;
  bool never_empty = false;  // So that a pipeline's unset variable cannot turn a check off.
};

inline Argument NeverEmpty(Argument argument) {
  argument.never_empty = true;
  return argument;
}

using Arguments = std::vector<Argument>;

using CommandFunction = Result<ExitCode> (*)(const Options&);

// Commands are described as data, so that only one file has to compile the parser.
struct CommandSpec {
  std::string name;  // "runs list", which must come after "runs".
  std::string summary;
  std::vector<std::string> examples;  // Each without the command's own name.
  CommandFunction perform = nullptr;  // Null for one that only holds others.
  std::vector<Arguments> arguments;
  bool takes_command = false;  // After "--".
};

// The whole line to type, from one of the command's examples.
std::string ExampleLine(const CommandSpec& command, const std::string& example);

struct Invocation {
  CommandFunction command = nullptr;  // Null when help or the version has been printed.
  Options options;
};

Result<Invocation> ParseCommandLine(const std::vector<CommandSpec>& commands,
                                    std::vector<std::string> arguments);

// "testTimeout" is set by "--test-timeout".
std::string FlagFor(std::string_view suite_key);

}  // namespace assay
