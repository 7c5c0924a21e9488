#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "model/run.h"

namespace assay {

struct LeaseGrant {
  std::string id;     // Hex digits, which may be stored and shown.
  std::string token;  // For the runner alone.
};

struct RunnerExit {
  std::string lease;
  std::string description;  // "was killed by SIGKILL"
};

// Starts and ends runners, each known by the id of its lease. What it sees explains a loss and
// never decides a verdict. Stopping or killing a runner that it does not have does nothing.
class Executor {
 public:
  virtual ~Executor() = default;

  // Returns the name of the node.
  virtual Result<std::string> Start(const Run& run, const LeaseGrant& lease) = 0;
  // Asks a runner to end its tests, with their grace period, and to report.
  virtual void Stop(const std::string& lease) = 0;
  virtual void Kill(const std::string& lease) = 0;
  // The runners that have ended since the last call. Nothing that they started is still alive.
  virtual std::vector<RunnerExit> Poll() = 0;
  // Whether Poll has yet to report it. False for one that a server on another machine started.
  [[nodiscard]] virtual bool Has(const std::string& lease) const = 0;
};

}  // namespace assay
