#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "adapters/client/child.h"
#include "adapters/client/link.h"

namespace assay::client {

// What a transcript tells about the tests that it follows.
class Reporter {
 public:
  virtual ~Reporter() = default;

  // A test is running: `testTimeout` counts, and a crash is charged to it. Several may run at once.
  virtual void Begin(const TestKey& key) = 0;
  // The test has stopped, and its result comes later.
  virtual void Pause(const TestKey& key) = 0;
  // Pauses every running test.
  virtual void Idle() = 0;
  // One result of a unit, for the test that `observation` names. It ends that test's Begin.
  virtual void Observe(Position position, Observation observation) = 0;
  // As Observe, for a failure that no retry may clear.
  virtual void ObserveFinal(Position position, Observation observation) = 0;
  // The unit has no more results. Its native results must have been sent.
  virtual void Complete(Position position) = 0;
  virtual void AddError(SuiteError error) = 0;
  [[nodiscard]] virtual bool fail_fast() const = 0;
};

// One worker of a listing, from its first batch to its exit.
class Worker final : public Reporter {
 public:
  // `listing` must outlive it.
  Worker(Link& link, const Listing& listing, Batch batch);

  [[nodiscard]] Link& link() const { return link_; }
  [[nodiscard]] const Listing& listing() const { return listing_; }
  [[nodiscard]] const Batch& batch() const { return batch_; }
  // Replaces the batch with the next one. False when there is none.
  Result<bool> TakeMore();

  // Runs the worker's process, with its shard's variables on top of `spec.environment`. While it
  // runs, Begin names it as the process that a timeout ends.
  Result<ExitStatus> Run(ChildSpec spec);
  // Says that the process has ended, and returns the tests that were charged with that.
  Result<std::vector<Charge>> Exit(const ExitReport& report);
  [[nodiscard]] bool exited() const { return exited_; }
  // The end of what the last process gave to the handlers of its output and errors.
  [[nodiscard]] std::string LastOutput() const;

  void Begin(const TestKey& key) override;
  void Pause(const TestKey& key) override;
  void Idle() override;
  void Observe(Position position, Observation observation) override;
  void ObserveFinal(Position position, Observation observation) override;
  void Complete(Position position) override;
  void AddError(SuiteError error) override;
  [[nodiscard]] bool fail_fast() const override { return listing_.fail_fast; }

  // As Begin, for a test that a pool runs in `process`, on the shard with that index.
  void BeginInPool(const TestKey& key, pid_t process, int shard);
  // Observe and Complete in one message.
  void ObserveLast(Position position, const Observation& observation);
  // The unit turned out to hold no test.
  void CompleteEmpty(Position position);
  void Native(std::optional<Position> unit, boost::json::value data,
              std::optional<Position> stored_with = std::nullopt);

 private:
  [[nodiscard]] boost::json::object Naming(const TestKey& key) const;
  void SendResult(Position position, const Observation& observation, bool is_final,
                  bool is_last = false);

  Link& link_;
  const Listing& listing_;
  Batch batch_;
  pid_t child_ = 0;
  std::set<TestKey> running_;
  std::map<Position, int> pool_shards_;
  std::string last_output_;
  bool exited_ = false;
};

// Runs a listing's lanes to their end. Each lane is a thread with its own connection, and calls
// `work` for each new worker that it is given, so `work` must be safe to call from several threads.
// If `work` returns without Exit, a clean exit is sent. If it fails, the command is refused with
// its error, which is also returned.
Result<> RunLanes(const Start& start, const Listing& listing,
                  const std::function<Result<>(Worker&)>& work);
// As RunLanes, and returns the listing's tests that stand failed. On one machine that is the last
// word on them, so a tool that runs its programs in turn need not wait for `close`.
Result<std::vector<Failure>> RunLanesForFailures(const Start& start, const Listing& listing,
                                                 const std::function<Result<>(Worker&)>& work);

}  // namespace assay::client
