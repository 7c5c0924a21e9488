#pragma once

#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "adapters/adapter.h"
#include "runner/attempt.h"
#include "runner/diagnosis.h"
#include "runner/reuse/command_reuse.h"
#include "runner/services.h"

namespace assay {

// A shard attempt's commands, from `setup` to the last test. It runs a `command` suite's
// batches itself, and leaves a command that starts frameworks to a CommandSession.
class ShardSession final : public Shard {
 public:
  // `reuse` may be null.
  ShardSession(const Attempt& attempt, ShardServices& services, reuse::ReuseSession* reuse);
  ShardSession(const ShardSession&) = delete;
  ShardSession& operator=(const ShardSession&) = delete;
  ~ShardSession() override = default;

  // What the commands leave running, such as a daemon from `setup`, is for the caller to end.
  Finish Perform();

  [[nodiscard]] const Claim& claim() const override { return claim_; }
  [[nodiscard]] const Environment& environment() const override { return site_.environment(); }
  Path NewFile(std::string_view name) override { return site_.NewFile(name); }
  Termination Run(const Launch& launch) override;
  bool Conclude(const ExitConventions& conventions) override;
  void List(Listing listing) override;
  std::vector<Task> NextWork() override;
  [[nodiscard]] bool repeating() const override { return repeating_; }
  void Begin(Position position) override;
  void BeginUnwatched(std::size_t units) override;
  void Idle() override;
  void Observe(Position position, Observation observation) override;
  void Complete(Position position) override;
  void Note(std::string note) override { reporter_.Note(note); }
  void AddError(SuiteError error) override;
  void GiveUp(Cause cause, std::string message) override;

 private:
  bool RunBuild();
  bool RunSetup();
  // Runs `build` or `setup`. False when the shard must end.
  bool RunStep(std::string_view name, const Command& command);
  void RunOnce(std::string_view recognised);
  Termination ReadEnd(const Result<ExitStatus>& status);
  // True if it did.
  bool RefuseRetryLoops();
  void Send(Position position, Observation observation);
  void ChargeRunningTest(Position position, const SuiteError& charge);
  void AccountForLastUnit();
  void End(Finish finish);
  // Once it has been told to stop, what a process says of its tests is not believed.
  [[nodiscard]] bool deaf() const { return supervisor_.stopped().has_value(); }

  const Attempt& attempt_;
  const Claim& claim_;
  TestEnvironment& site_;
  Supervisor& supervisor_;
  RunnerClient& uplink_;
  MaskedReporter& reporter_;
  ShardLog& log_;
  ShardServices& services_;
  Diagnosis diagnosis_;
  reuse::ReuseSession* reuse_;
  reuse::CommandReuse command_reuse_;
  std::unique_ptr<Driver> driver_;

  std::vector<UnitIndex> plan_index_;  // By position.
  std::vector<Position> position_;     // By plan index.
  bool fail_fast_ = false;
  bool repeating_ = false;

  std::set<Position> owed_;
  // The unit that emptied the hand. It is accounted for only once the exit has been read, so that a
  // runner lost before then leaves something to run again.
  std::optional<UnitIndex> last_unit_;
  std::optional<Position> running_;
  TimePoint running_since_;
  ExitFacts facts_;
  std::optional<Finish> finish_;
};

}  // namespace assay
