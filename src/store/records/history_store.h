#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/run.h"
#include "store/sql/database.h"

namespace assay {

// A result with its blame, and without its name, its place or its other texts.
struct PastResult {
  std::int64_t run = 0;  // Its number.
  TestResult result;
};

struct AttemptPlace {
  std::string node;
  std::string cluster;  // Empty: the run's.
};

inline constexpr std::size_t kTestsAtOnce = 64;

// Follows the tests of one suite across its runs, from the one with the number `from_run` on.
// Nothing is rolled up for this, so recording a run costs the same however long the history is.
class HistoryStore {
 public:
  HistoryStore(Database& database, std::string tenant, std::string suite, std::int64_t from_run = 0)
      : database_(database),
        tenant_(std::move(tenant)),
        suite_(std::move(suite)),
        from_run_(from_run) {}

  // Those that have failed by their own fault, in the order in which they were first seen.
  Result<std::vector<std::string>> TroubledTests();
  // By test, and in order. Several at once cost far less than each alone, up to kTestsAtOnce.
  Result<std::map<std::string, std::vector<PastResult>>> ResultsOf(
      std::span<const std::string> tests);
  // By the run's number and the attempt's.
  Result<std::map<std::pair<std::int64_t, int>, AttemptPlace>> Places();
  // The run and the sequence number of the test's last failure by its own fault.
  Result<std::optional<std::pair<std::string, std::int64_t>>> LastFailure(const std::string& test);
  // The runs in which it has passed, and that ended after every one in which it failed so.
  Result<std::int64_t> CleanRuns(const std::string& test);

 private:
  Database& database_;
  std::string tenant_;
  std::string suite_;
  std::int64_t from_run_;
};

}  // namespace assay
