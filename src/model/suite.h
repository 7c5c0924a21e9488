#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/enum_names.h"
#include "base/result.h"
#include "model/limits.h"
#include "model/placement.h"
#include "model/quantity.h"
#include "schema/fwd.h"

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

  static schema::Table Fields();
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

  static schema::Table Fields();
};

// A database or a browser that each shard has to itself.
struct Service {
  std::string name;
  std::string image;
  Command command;
  Command local_command;
  std::map<std::string, std::string> env;
  int port = 0;   // Zero: it is told one.
  Command ready;  // Empty: it is ready once its port is open.
  Duration ready_timeout = 60s;
  Resources resources{.milli_cpu = 100, .memory_bytes = 512U << 20U};
  int user_id = 0;  // Zero: the pod's.

  [[nodiscard]] const Command& OnOneMachine() const {
    return local_command.empty() ? command : local_command;
  }

  static schema::Table Fields();
};

// A secret is named as a variable is.
inline constexpr std::string_view kSecretNamePattern = "^[A-Za-z_][A-Za-z0-9_]{0,99}$";

struct DataFile {
  std::string name;
  std::string url;
  std::string digest;  // SHA-256, in hex.

  static schema::Table Fields();
};

// Lets an earlier pass stand while all that it depended on is the same.
struct ReuseSettings {
  bool enabled = false;
  Duration max_age = std::chrono::days(7);
  double audit_percent = 2;  // Of the reusable files, which run anyway.
  std::vector<std::string> ignored_variables;

  static schema::Table Fields();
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
  Command build;  // Runs once for all shards.
  Command setup;
  std::vector<std::string> adapters;  // Folders of the repository's own adapters.
  std::vector<std::string> scratch;   // Globs of files that tests write and no later step needs.
  std::map<std::string, std::string> env;
  Command list;
  ReportKind report = ReportKind::kJunit;
  std::vector<std::string> reports;      // Globs. Empty: the command writes to $XML_OUTPUT_FILE.
  std::vector<std::string> full_run_on;  // Globs. A change to such a file leaves no test out.
  int retries = 1;
  int repeat_new = 1;  // How often a new test must pass before a merge.
  bool fail_on_flaky = false;
  bool fail_fast = false;
  std::vector<std::string> environment_patterns;
  std::string image;
  Placement placement;
  std::vector<Service> services;
  std::vector<DataFile> data;
  std::vector<std::string> secrets;  // Each becomes a variable of the same name.
  std::vector<std::string> locks;
  std::vector<std::string> artifacts;
  std::vector<Cache> caches;
  std::vector<std::string> include;  // Globs that go into the bundle even if git ignores them.
  std::string source_root;           // The folder to bundle, if it is above the suite file's.
  ReuseSettings reuse;

  static schema::Table Fields();
};

// Returns the values that `framework:` may have.
std::vector<std::string> FrameworkNames();

Result<> CheckSuiteName(std::string_view name);
// Checks the rules that involve more than one key.
Result<> CheckSuite(const Suite& suite);

// Whether the suite keeps the contract of `framework: command`, and so gets no adapter.
bool IsCommandSuite(const Suite& suite);

// The shard's own and its services'. Zero where the shard declares none.
Resources WithServices(const Suite& suite);

// A pod has its network to itself, so there a service keeps its port or gets a fixed one.
int PortInPod(const Suite& suite, const Service& service);

// What to say when the suite's `timeout` runs out.
std::string TimeoutMessage(const Suite& suite);

}  // namespace assay
