#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/process.h"
#include "model/protocol.h"

namespace assay {

using LineHandler = std::function<void(std::string_view line)>;

struct Launch {
  std::vector<std::string> argv;
  Environment variables;  // On top of the shard's.
  LineHandler on_output;  // Standard output and error, which also go to the log.
  LineHandler on_data;    // If set, it gets standard output, which then does not.
};

struct Termination {
  ExitStatus status;
  bool cut_short = false;           // It never started, or the runner stopped it.
  bool environment_failed = false;  // By the infrastructure file or the memory limit.
  bool premature = false;           // It left TEST_PREMATURE_EXIT_FILE behind.

  // Something outside the process had a hand in how it ended.
  [[nodiscard]] bool Disturbed() const { return cut_short || environment_failed; }
  [[nodiscard]] bool Clean() const { return status.Is(0) && !Disturbed() && !premature; }
};

// A unit's place in this shard's own listing.
using Position = std::size_t;

struct Task {
  Position position = 0;
  bool replay = false;
};

// What only the adapter knows about how its process ended.
struct ExitConventions {
  std::optional<int> failure_code;   // The one that a reported failure explains; any, if empty.
  bool tests_are_processes = false;  // So a failed one explains a premature-exit file.
  std::string if_unreported = "the command ended without reporting on it";
};

// What the runner offers the driver of a `command` suite. It keeps the accounts, so a driver only
// has to say what it sees: a result that was not asked for, such as a replay's, is treated as
// context.
class Shard {
 public:
  virtual ~Shard() = default;

  [[nodiscard]] virtual const Claim& claim() const = 0;
  [[nodiscard]] virtual const Environment& environment() const = 0;
  // A path in the scratch folder that has never been used.
  virtual Path NewFile(std::string_view name) = 0;

  // Runs one process to its end, calling the handlers as it writes.
  virtual Termination Run(const Launch& launch) = 0;
  // Reconciles the last process's exit with what was reported. False when the shard must end.
  virtual bool Conclude(const ExitConventions& conventions) = 0;

  virtual void List(Listing listing) = 0;
  // Empty when the shard must end.
  virtual std::vector<Task> NextWork() = 0;
  // Whether some of the latest work has been tried before.
  [[nodiscard]] virtual bool repeating() const = 0;

  // A unit is running: `testTimeout` starts, and a crash is charged to it.
  virtual void Begin(Position position) = 0;
  // Several units are running, and nothing will show which is at fault.
  virtual void BeginUnwatched(std::size_t units) = 0;
  // No test is running. A hang from here on is a suite error.
  virtual void Idle() = 0;
  // One result of a unit. The runner fills in `unit` and `reproduce`.
  virtual void Observe(Position position, Observation observation) = 0;
  // The unit has no more results.
  virtual void Complete(Position position) = 0;

  virtual void Note(std::string note) = 0;
  virtual void AddError(SuiteError error) = 0;
  // An error that another try would meet again. It stops the process and ends the shard.
  virtual void GiveUp(Cause cause, std::string message) = 0;
};

// Starts a `command` suite's processes, for one shard attempt.
class Driver {
 public:
  virtual ~Driver() = default;
  // Lists the units, declaring how it takes work, then runs what it is given until there is none.
  virtual void Drive() = 0;
  // A shell command that runs a listed unit again.
  [[nodiscard]] virtual std::string Reproduce(Position position) const = 0;
};

}  // namespace assay
