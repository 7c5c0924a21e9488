#pragma once

#include <map>
#include <memory>
#include <set>
#include <vector>

#include "adapters/cargo/cargo_start.h"
#include "adapters/cargo/nextest_hook.h"
#include "adapters/client/natives.h"
#include "adapters/client/worker.h"

namespace assay::cargo {

// All that nextest saw of one test: its own retries are further attempts.
struct TestRecord {
  client::Position position = 0;
  std::vector<TestAttempt> attempts;
  bool failed = false;
  bool is_final = false;  // No retry may clear it.
};

// Assay's worker for nextest, which runs tests in an order of its own and cannot be kept waiting. A
// result for a unit that the worker does not hold waits until a later worker does.
class NextestPool {
 public:
  // `reused` are the native results that came with the listing.
  NextestPool(CargoStart& start, client::Listing listing, std::vector<client::NativeResult> reused);

  // Takes a new worker. False when there is no more work.
  Result<bool> Take();
  // Ends the worker. Its units that are not done go back.
  Result<> Exit();

  [[nodiscard]] bool has_worker() const { return worker_ != nullptr; }
  // Whether the worker still holds all that it has taken.
  [[nodiscard]] bool is_untouched() const { return worker_ && hand_.size() == taken_; }
  [[nodiscard]] const std::set<client::Position>& hand() const { return hand_; }
  [[nodiscard]] const std::set<client::Position>& reused() const { return listing_.reused; }
  // Returns how a reused test ended, for its hook to act out.
  [[nodiscard]] TestAttempt ReusedAttempt(client::Position position) const;

  // Gives a test the shard that is least busy, and returns that shard's variables.
  client::EnvironmentChanges Place(client::Position position);
  void Begin(client::Position position, pid_t process);
  // The test's process has ended, and its result comes later.
  void Pause(client::Position position);
  Result<> Report(TestRecord record);
  // For a unit that nextest passed over.
  void ReportSkipped(client::Position position);
  void ReportEmpty(client::Position position);

  // While coverage is still to be sent, no unit is done.
  void AwaitCoverage() { awaits_coverage_ = true; }
  void SendCoverage(boost::json::value data, client::Position unit);

  // The records of all runners, oldest first.
  Result<std::vector<client::NativeResult>> Natives(const client::Closing& closing);

 private:
  struct Running {
    std::size_t slot = 0;
    pid_t process = 0;
  };

  void Keep(client::Position unit, boost::json::object native);
  void Watch(client::Position position);
  Result<bool> Charge(client::Position position, const TestAttempt& attempt);

  CargoStart& start_;
  client::Listing listing_;
  std::unique_ptr<client::Worker> worker_;
  std::set<client::Position> hand_;
  std::size_t taken_ = 0;
  std::map<client::Position, Running> running_;
  std::map<client::Position, std::size_t> slots_;  // Where each test last ran.
  std::size_t turn_ = 0;
  std::vector<TestRecord> waiting_;
  bool awaits_coverage_ = false;
  std::vector<client::Position> reported_;
  std::vector<client::NativeResult> natives_;
  std::map<client::Position, TestAttempt> reused_attempts_;
};

}  // namespace assay::cargo
