#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/enum_names.h"
#include "model/limits.h"
#include "model/quantity.h"

namespace assay {

// A line for /bin/sh, or else a program and its arguments.
struct Command {
  std::string shell;
  std::vector<std::string> words;

  bool operator==(const Command&) const = default;
  [[nodiscard]] bool empty() const { return shell.empty() && words.empty(); }
  // What to execute, with `extra` added to the end of the command.
  [[nodiscard]] std::vector<std::string> Argv(const std::vector<std::string>& extra = {}) const;
  // As one would type it.
  [[nodiscard]] std::string Text() const;
  // A shell line cut at blanks and operators, without its quotes: enough to recognise a program.
  [[nodiscard]] std::vector<std::string> RoughWords() const;
};

enum class SplitBy : std::uint8_t { kFile, kTest };
constexpr auto NamesOf(SplitBy /*tag*/) {
  return std::to_array<std::string_view>({"file", "test"});
}

enum class ReportKind : std::uint8_t { kJunit, kNone };
constexpr auto NamesOf(ReportKind /*tag*/) {
  return std::to_array<std::string_view>({"junit", "none"});
}

// Folders that are kept between runs for as long as some files, such as lock files, stay the same.
struct Cache {
  std::vector<std::string> paths;
  std::vector<std::string> key_files;  // Globs.
};

// Paths and globs are relative to the suite file's folder.
struct Suite {
  std::string name;
  Command command;
  std::string framework;      // Empty: recognised from the command.
  std::optional<int> shards;  // Empty: auto.
  int min_shards = 1;         // It does not start with fewer.
  SplitBy split_by = SplitBy::kFile;
  Resources resources;
  Duration timeout = kDefaultTimeout;
  std::optional<Duration> test_timeout;
  Command setup;
  std::map<std::string, std::string> env;
  Command list;
  ReportKind report = ReportKind::kJunit;
  int retries = 1;
  bool fail_on_flaky = false;
  bool fail_fast = false;
  std::vector<std::string> environment_patterns;
  std::string image;
  std::vector<std::string> secrets;  // Each becomes a variable of the same name.
  std::vector<std::string> locks;
  std::vector<std::string> artifacts;
  std::vector<Cache> caches;
  std::vector<std::string> include;  // Globs that go into the bundle even if git ignores them.
  std::string source_root;           // The folder to bundle, if it is above the suite file's.
};

// What to say when the suite's `timeout` runs out.
std::string TimeoutMessage(const Suite& suite);

}  // namespace assay
