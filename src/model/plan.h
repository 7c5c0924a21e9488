#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/enum_names.h"
#include "schema/fwd.h"

namespace assay {

// How an adapter takes work.
enum class Dispatch : std::uint8_t {
  kPull,    // One process asks for more.
  kBatch,   // A process for each list.
  kStatic,  // It splits by shard index: unit N is fixed shard N, and is not itself a test.
  kPool,    // The framework's own workers share a list. On one machine that list is everything.
};
constexpr auto NamesOf(Dispatch /*tag*/) {
  return std::to_array<std::string_view>({"pull", "batch", "static", "pool"});
}

// What a runner has decided about reusing a unit.
enum class RunReason : std::uint8_t {
  kUndecided,  // The run does not use reuse.
  kReused,
  kNew,           // It has no earlier pass.
  kChanged,       // A change in the source tree reaches it.
  kSurroundings,  // Only something outside the tree has changed, such as a variable.
  kUnseen,        // Nothing in the tree that it used has changed, but it depends on more than that.
  kAudit,         // It could be reused, and runs to check that.
};
constexpr auto NamesOf(RunReason /*tag*/) {
  return std::to_array<std::string_view>(
      {"undecided", "reused", "new", "changed", "surroundings", "unseen", "audit"});
}

// The least that a framework can list and be told to run. It yields one or more results.
struct Unit {
  std::string id;
  std::string file;
  std::vector<std::string>
      affinity_keys;       // Units that share one run together, whatever splitBy says.
  bool exclusive = false;  // Nothing else in the run may run beside it.
  RunReason reason = RunReason::kUndecided;
  std::string why;  // The reason in words. For a reused unit, the id of the run that really ran it.

  static schema::Table Fields();
};

// Units that a runner found together. A command may have several listings: one for each start of a
// framework, or for each package of one.
struct Listing {
  std::string framework;
  Dispatch dispatch = Dispatch::kPull;
  int stop_after_failures = 0;  // The command's own fail-fast setting, such as pytest's -x.
  std::vector<Unit> units;
  std::string key;       // Tells apart a framework's listings, in the same way on every machine.
  bool closes = false;   // A main process must see all of its results before the command goes on.
  int workers = 0;       // How many the command asks for. Zero: it does not say.
  std::string serial;    // Why the tests must run one at a time, if they must.
  bool ordered = false;  // The order of the units matters across files.
  Duration worker_start{};    // What another worker costs.
  bool splits_files = false;  // The command lets a file's tests run apart, whatever the suite says.

  static schema::Table Fields();
};

using UnitIndex = std::uint32_t;

struct PlannedUnit {
  std::string id;
  std::string file;
  int occurrence = 1;   // Among the units with this id.
  UnitIndex group = 0;  // The first of the units that stay together with this one, in order.
  Duration estimate{};
  bool guessed = false;
  bool exclusive = false;
  bool selected = true;                      // In a partial run the others only serve as context.
  RunReason reason = RunReason::kUndecided;  // These two are as in Unit.
  std::string why;

  // Whether a worker is to run it.
  [[nodiscard]] bool runs() const { return selected && reason != RunReason::kReused; }

  static schema::Table Fields();
};

// Listings, frozen as they were first seen: all of a run's, or one section of them.
struct Plan {
  Dispatch dispatch = Dispatch::kPull;
  std::vector<PlannedUnit> units;
  UnitIndex first = 0;  // Where a section starts in its run's plan. Its groups count from there.

  static schema::Table Fields();
};

// Names a unit across runs.
struct UnitKey {
  std::string id;
  int occurrence = 1;

  auto operator<=>(const UnitKey&) const = default;

  static schema::Table Fields();
};

}  // namespace assay
