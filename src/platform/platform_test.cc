#include "platform/platform.h"

#include "base/testing.h"
#include "platform/archive.h"

namespace assay {
namespace {

using testing::HasSubstr;

class ManualClock final : public Clock {
 public:
  [[nodiscard]] TimePoint Now() const override { return now_; }
  void Advance(Duration by) { now_ += by; }

 private:
  TimePoint now_;
};

// Starts nothing: the test speaks for the runners.
struct FakeExecutor final : Executor {
  [[nodiscard]] Resources Capacity() const override {
    return {.milli_cpu = 2000, .memory_bytes = 1};
  }
  Result<std::string> Start(const Run& /*run*/, const std::string& token) override {
    tokens.push_back(token);
    return "node";
  }
  void Stop(const std::string& /*token*/) override {}
  void Kill(const std::string& token) override { killed.insert(token); }
  std::vector<RunnerExit> Poll() override { return std::exchange(exits, {}); }

  std::vector<std::string> tokens;
  std::set<std::string> killed;
  std::vector<RunnerExit> exits;
};

// One `assay` command on a data folder.
struct Process {
  Process(const Path& folder, const Clock& clock)
      : data(DataFolder::Open(folder).value()), platform(data, executor, clock, [](auto&&...) {}) {}

  std::string Submit(std::int64_t milli_cpu = 1000) {
    const std::string id =
        platform
            .Submit({.suite = {.name = "unit", .shards = 1, .resources = {.milli_cpu = milli_cpu}}})
            .value();
    platform.Reconcile().value();
    return id;
  }

  std::string TakeTheTest() {
    const std::string token = executor.tokens.back();
    platform.List(token, {.framework = "fake", .units = {{.id = "cart.total"}}}).value();
    platform.Ingest(token, {.sequence = 1, .wants_work = true}).value();
    return token;
  }

  Result<Batch> Pass(const std::string& token) {
    return platform.Ingest(token, {.sequence = 2,
                                   .log = "passed\n",
                                   .observations = {{.outcome = Outcome::kPassed}},
                                   .accounted = {0},
                                   .finish = Finish{.ending = Ending::kDone}});
  }

  DataFolder data;
  FakeExecutor executor;
  Platform platform;
};

struct PlatformTest : testing::Test {
  TemporaryFolder folder;
  ManualClock clock;
  Process process{folder.path(), clock};
};

TEST_F(PlatformTest, LateResultsFromAReplacedRunnerAreRefused) {
  const std::string id = process.Submit();
  const std::string stale = process.TakeTheTest();
  clock.Advance(21s);
  process.platform.Reconcile().value();
  const std::string current = process.TakeTheTest();

  EXPECT_EQ(process.executor.killed, std::set{stale});
  EXPECT_EQ(process.Pass(stale).error().code, ErrorCode::kLeaseLost);
  EXPECT_TRUE(process.Pass(current));
  const RunRecord record = LoadRecord(process.data, id).value();
  ASSERT_EQ(record.results.size(), 1U);
  EXPECT_EQ(record.results[0].attempt, 2);
  EXPECT_EQ(record.results[0].previous_cause, Cause::kPlatform);
}

TEST_F(PlatformTest, ARunnerThatKeepsReportingKeepsItsLease) {
  process.Submit();
  const std::string token = process.TakeTheTest();
  for (int sequence = 2; sequence < 6; ++sequence) {
    clock.Advance(19s);
    process.platform.Reconcile().value();
    EXPECT_TRUE(process.platform.Ingest(token, {.sequence = sequence}));
  }
}

TEST_F(PlatformTest, ARepeatedUploadChangesNothing) {
  const std::string id = process.Submit();
  const std::string token = process.TakeTheTest();
  EXPECT_TRUE(process.Pass(token));
  EXPECT_TRUE(process.Pass(token));
  EXPECT_EQ(LoadRecord(process.data, id).value().results.size(), 1U);
  EXPECT_EQ(process.data.blobs->Read(ShardLogKey(id, 1)).value(), "passed\n");
}

TEST_F(PlatformTest, AfterAFailedWriteNothingIsAcknowledgedOrJudged) {
  const std::string id = process.Submit();
  const std::string token = process.TakeTheTest();
  WriteFile(folder.path() / "logs", "a file where the folder should be").value();

  EXPECT_FALSE(process.Pass(token));
  RemoveTree(folder.path() / "logs");
  EXPECT_FALSE(process.Pass(token));
  EXPECT_FALSE(process.platform.Reconcile());
  EXPECT_EQ(process.data.store->GetRun(id).value().verdict, std::nullopt);
}

TEST_F(PlatformTest, ADeadOwnersRunIsIncompleteAndItsCapacityIsFreed) {
  auto other = std::make_unique<Process>(folder.path(), clock);
  const std::string abandoned = other->Submit(2000);
  other->TakeTheTest();
  const std::string waiting = process.Submit();
  EXPECT_THAT(FindRun(process.data, waiting).value().waiting_for, HasSubstr("CPU"));
  EXPECT_EQ(FindRun(process.data, abandoned).value().verdict, std::nullopt);

  other.reset();
  EXPECT_EQ(FindRun(process.data, abandoned).value().verdict, Verdict::kIncomplete);
  EXPECT_EQ(process.data.store->GetRun(abandoned).value().verdict, std::nullopt)
      << "reading writes nothing";
  process.platform.Reconcile().value();
  process.platform.Reconcile().value();
  EXPECT_EQ(process.executor.tokens.size(), 1U);
  EXPECT_EQ(process.data.store->GetRun(abandoned).value().counts.missing, 1);
}

}  // namespace
}  // namespace assay
