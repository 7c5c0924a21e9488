#pragma once

#include <map>
#include <string>

#include "base/process.h"
#include "execution/executor.h"

namespace assay {

// Runs each runner as a child of this process, in the run's folder and with this process's
// environment. It takes every other child of this process for an orphaned test, and kills it.
class LocalExecutor final : public Executor {
 public:
  // Looks for assay-runner beside this program, then on the PATH.
  static Result<Path> FindRunner();

  LocalExecutor(Path runner, std::string platform_url);
  LocalExecutor(const LocalExecutor&) = delete;
  LocalExecutor& operator=(const LocalExecutor&) = delete;
  ~LocalExecutor() override;

  [[nodiscard]] Resources Capacity() const override { return capacity_; }
  Result<std::string> Start(const Run& run, const std::string& lease_token) override;
  void Stop(const std::string& lease_token) override;
  void Kill(const std::string& lease_token) override;
  std::vector<RunnerExit> Poll() override;

  void KillAll();

 private:
  struct Runner {
    std::string lease_token;
    Path scratch;
  };

  void Signal(const std::string& lease_token, int signal);

  Path runner_;
  std::string platform_url_;
  Resources capacity_;
  std::map<pid_t, Runner> runners_;
};

}  // namespace assay
