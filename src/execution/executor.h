#pragma once

#include <string>
#include <vector>

#include "base/result.h"
#include "model/run.h"

namespace assay {

struct RunnerExit {
  std::string lease_token;
  std::string description;  // "was killed by SIGKILL"
};

// Starts and ends runners, each known by the token of its lease. What it sees explains a loss and
// never decides a verdict. Stopping or killing a runner that has gone does nothing.
class Executor {
 public:
  virtual ~Executor() = default;

  [[nodiscard]] virtual Resources Capacity() const = 0;
  // Returns the name of the node.
  virtual Result<std::string> Start(const Run& run, const std::string& lease_token) = 0;
  // Asks a runner to end its tests, with their grace period, and to report.
  virtual void Stop(const std::string& lease_token) = 0;
  virtual void Kill(const std::string& lease_token) = 0;
  // The runners that have ended since the last call. Nothing that they started is still alive.
  virtual std::vector<RunnerExit> Poll() = 0;
};

}  // namespace assay
