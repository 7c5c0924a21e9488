#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/exit_code.h"

namespace assay {

// Everything that the command line can say. Each command reads its own part.
struct Options {
  bool json = false;
  std::string server;
  std::string suite_file;

  // run, and runs rerun
  std::vector<std::string> suites;
  std::optional<std::vector<std::string>> command;  // After "--".
  std::string name;
  std::map<std::string, std::string> overrides;  // By the suite file's key.
  std::string urgency = "premerge";
  std::string tenant = "default";
  std::string events_file;
  std::string junit_file;

  // runs
  std::string run;
  std::string suite;
  std::int64_t limit = 0;
  bool all_tests = false;
  std::optional<int> shard;
  std::string test;
  bool failed_only = false;

  // plan
  std::string durations_file;
  std::string actual_file;
  int shards = 0;

  // whatif
  std::string case_file;
};

using CommandFunction = Result<ExitCode> (*)(const Options&);

struct Invocation {
  CommandFunction command = nullptr;  // Null when help or the version has been printed.
  Options options;
};

Result<Invocation> ParseCommandLine(std::vector<std::string> arguments);

// "testTimeout" is set by "--test-timeout".
std::string FlagFor(std::string_view suite_key);

}  // namespace assay
