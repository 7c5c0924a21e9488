#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "adapters/cargo/libtest_events.h"
#include "adapters/cargo/test_plan.h"
#include "adapters/client/natives.h"
#include "adapters/client/worker.h"

namespace assay::cargo {

// What one process of a program printed outside its tests, and how it ended.
struct ProcessEnd {
  ExitStatus status;
  Duration duration{};
  std::string output;
  std::string errors;
  std::vector<std::int64_t> filtered_out;
  boost::json::value profiles;
};

// Gathers the native results of one `cargo test`, and at the end prints what cargo would have.
// Workers may add to it from several threads.
class CargoResults {
 public:
  // `reused` are the native results that came with the listing.
  CargoResults(const TestPlan& plan, const client::Start& start,
               std::vector<client::NativeResult> reused)
      : plan_(plan), start_(start), natives_(std::move(reused)) {}

  void AddTest(client::Worker& worker, client::Position unit, const TestEnd& end);
  void AddProcess(client::Worker& worker, std::size_t program, const ProcessEnd& end);

  // The tests of a unit that failed when this runner last ran them all.
  void SetLastFailures(client::Position unit, std::set<std::string> names);
  [[nodiscard]] std::set<std::string> LastFailures(client::Position unit);

  // Prints each program's final results and writes its coverage files. Returns the exit code that
  // the failures call for. `as_cargo` adds the lines that cargo prints around a program's own.
  Result<int> Print(const client::Closing& closing, bool as_cargo);

 private:
  void Add(client::Worker& worker, std::optional<client::Position> unit, boost::json::object data,
           std::optional<client::Position> stored_with = std::nullopt);

  const TestPlan& plan_;
  const client::Start& start_;
  std::mutex mutex_;
  std::vector<client::NativeResult> natives_;
  std::map<client::Position, std::set<std::string>> last_failures_;
};

}  // namespace assay::cargo
