#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/process.h"
#include "model/test_result.h"

// The messages and replies of docs/contributors/adapters.md, as an adapter sees them.
namespace assay::client {

// A unit's place in its listing.
using Position = std::size_t;

// An empty optional removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct StartRequest {
  std::string framework;
  std::string scope;
  std::string invocation;
  std::vector<std::string> ignore;
  std::vector<std::string> caches;
  bool early_natives = false;
  bool keeps_ignored = false;
};

struct Start {
  bool alone = false;  // The framework must be left alone. Nothing else is set then.
  std::int64_t number = 0;
  Path socket;
  EnvironmentChanges env;  // They give back the user's own environment.
  std::string run_id;
  int seed = 1;
  std::string command;
  Path folder;
  Path scratch;
  std::optional<int> shards;  // Empty for `auto`.
  bool split_by_test = false;
  std::optional<Duration> test_timeout;
  bool sharing = false;
  bool shared_folder = false;
  bool isolate = false;
  bool reuse = false;

  // Whether native results must go to the runner, for other runners or for later runs.
  [[nodiscard]] bool SendsNatives() const { return sharing || reuse; }
};

struct Unit {
  std::string id;
  std::string file;
  std::vector<std::string> affinity_keys;
  bool exclusive = false;
  std::vector<std::string> select;
  std::string definition;  // For reuse: a further input of this unit alone.
};

using Facts = std::map<std::string, std::string>;

// On what terms the units of a listing are reused. docs/contributors/reuse.md has the keys.
struct ReuseTerms {
  std::string never;
  bool whole = false;
  bool standalone = false;
  Facts facts;
  Facts programs;
};

enum class Takes : std::uint8_t { kPull, kBatch, kPool };
constexpr auto NamesOf(Takes /*tag*/) {
  return std::to_array<std::string_view>({"pull", "batch", "pool"});
}

struct ListRequest {
  std::vector<Unit> units;
  std::string name;
  std::string reproduce;
  std::optional<int> workers;
  std::string serial;
  bool ordered = false;
  std::optional<int> stop_after;
  Takes takes = Takes::kBatch;
  std::optional<Duration> worker_start;
  ReuseTerms reuse;
};

struct Listing {
  std::int64_t number = 0;
  int workers = 1;
  bool fail_fast = false;
  std::set<Position> reused;
  Path natives;  // Those of the reused units. Empty if the start is sharing.
};

struct Task {
  Position position = 0;
  bool replay = false;
};

struct ShardSlot {
  int index = 0;
  EnvironmentChanges env;
};

struct Batch {
  std::vector<Task> tasks;  // Empty when there is no more work.
  std::int64_t worker = 0;
  std::vector<ShardSlot> shards;
  bool retry = false;
};

// Names a test. `test` is empty where the test is the unit itself.
struct TestKey {
  Position position = 0;
  std::string test;
  int occurrence = 1;

  auto operator<=>(const TestKey&) const = default;
};

struct ExitReport {
  ExitStatus status;
  std::optional<int> failure_code;    // The code that a reported failure explains.
  std::optional<std::string> output;  // By default, the last that the process printed.
  bool keep = false;                  // The worker goes on in a new process.
  std::optional<int> shard;
  bool early = false;          // The worker gives back its unfinished units on purpose.
  bool not_retryable = false;  // It failed before any test, so smaller batches would fail too.
};

struct Charge {
  TestKey key;
  std::string message;
};

struct Failure {
  std::int64_t list = 0;
  TestKey key;
  bool excused = false;
};

enum class CloseAction : std::uint8_t { kFinish, kSkip, kStop };
constexpr auto NamesOf(CloseAction /*tag*/) {
  return std::to_array<std::string_view>({"finish", "skip", "stop"});
}

struct Closing {
  CloseAction action = CloseAction::kStop;
  Path natives;  // Empty unless the start is sharing.
  std::vector<Failure> failures;
  bool passed = false;
  bool start_passed = false;
  bool first = false;
};

}  // namespace assay::client
