#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "adapters/cargo/nextest_pool.h"
#include "adapters/cargo/nextest_process.h"
#include "adapters/cargo/nextest_tests.h"

namespace assay::cargo {

inline constexpr int kNextestFoundNoTests = 4;
inline constexpr int kNextestTestsFailed = 100;
inline constexpr std::string_view kUnhookedMessage =
    "nextest ran tests without its target runner, through which Assay sees them; set "
    "`target-runner = \"within-wrapper\"` for each wrapper script";

// What lasts from one nextest process of a start to the next.
struct NextestSession {
  CargoStart& start;
  NextestRules rules;
  NextestProcess process;
  NextestTests tests;
  std::unique_ptr<NextestPool> pool;  // Set once the tests are listed.

  // Offers the tests to Assay. `threads` is nextest's, or zero if it is not known.
  Result<> List(int threads);
};

// One nextest process that runs tests. The first of a start is the user's own, whole: it lists the
// tests as it reaches the first. A later one sees only the units that the worker holds.
class NextestRound final : public HookPolicy {
 public:
  explicit NextestRound(NextestSession& session) : session_(session), is_first_(!session.pool) {}

  // Returns nothing where this process does not count, since Assay wants only some of the tests.
  // The worker then stays for the next round.
  Result<std::optional<ExitStatus>> Run();
  // Whether nextest itself went wrong, so that another round would be of no use.
  [[nodiscard]] bool broke() const { return broke_; }

  std::vector<std::string> OnListed(const boost::json::value& listed) override;
  Result<boost::json::object> OnRun(const boost::json::value& run) override;
  void OnStarted(const boost::json::value& run, pid_t process) override;
  Result<boost::json::object> OnEnded(const boost::json::value& run,
                                      const TestAttempt& attempt) override;

 private:
  [[nodiscard]] std::optional<client::Position> PositionOf(const boost::json::value& run) const;
  [[nodiscard]] Path ProfilesOf(client::Position position);
  boost::json::object RunNow(client::Position position);
  Result<> SettleDoubts(const NextestEnd& end);
  void ReportPassedOver(const NextestSummary& summary);
  Result<> Conclude(const NextestEnd& end);

  NextestSession& session_;
  bool is_first_;
  bool abandoned_ = false;
  bool broke_ = false;
  std::set<client::Position> given_;  // What the worker held at the start.
  std::set<client::Position> seen_;
  std::int64_t passed_ = 0;  // How many hooks have given nextest a pass.
  bool failed_ = false;
  std::map<client::Position, std::vector<TestAttempt>> unfinished_;  // Nextest has retries left.
  std::vector<TestRecord> doubtful_;  // Nextest's summary tells what it made of these.
  // A unit of each program that has written coverage. For reuse, one of each of its files.
  std::map<std::pair<const NextestTests::Program*, std::string>, client::Position> covered_;
};

}  // namespace assay::cargo
