#include "store/store.h"

#include "base/testing.h"
#include "store/sqlite.h"
#include "store/sqlite_store.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Only Open knows which database is under test.
struct StoreTest : testing::Test {
  [[nodiscard]] std::unique_ptr<Store> Open() const {
    return OpenSqliteStore(folder.path() / "db").value();
  }

  void SetUp() override { ASSERT_TRUE(store->CreateRun(run).value()); }

  TemporaryFolder folder;
  std::unique_ptr<Store> store = Open();
  assay::Run run{.id = "unit-1", .suite = {.name = "unit"}};
  ShardAttempt attempt{.number = 1, .shard = 3, .node = "node", .reserved = {.milli_cpu = 500}};
  TestResult result{.sequence = 1,
                    .test = std::string("a\0'测", 6),
                    .cause = Cause::kTest,
                    .shard_attempt = 1,
                    .message = "why",
                    .output = "all of it"};
};

TEST_F(StoreTest, WhatIsCommittedIsThereAfterReopening) {
  const Plan plan{.units = {{.id = result.test, .file = "f", .estimate = 2s, .exclusive = true}}};
  store
      ->Commit(run, {.plan = &plan,
                     .attempts = {attempt},
                     .results = {result},
                     .setbacks = {{.shard_attempt = 1}},
                     .timings = {{.unit = "a", .samples = {1s, 2s}}}})
      .value();
  store = Open();

  const TestResult stored = store->GetResults(run.id).value().at(0);
  EXPECT_EQ(stored.test, result.test);
  EXPECT_EQ(stored.cause, Cause::kTest);
  EXPECT_EQ(stored.shard, 3);
  EXPECT_EQ(store->GetOutput(run.id, 1).value(), "all of it");
  EXPECT_TRUE(store->GetUnits(run.id).value().at(0).exclusive);
  EXPECT_EQ(store->GetSetbacks(run.id).value().size(), 1U);
  EXPECT_THAT(store->GetHistory("default", "unit").value()["a"], ElementsAre(1s, 2s));
  EXPECT_TRUE(store->GetHistory("another", "unit").value().empty());
}

TEST_F(StoreTest, AResultIsNeverOverwrittenAndAFailedCommitLeavesNothing) {
  store->Commit(run, {.attempts = {attempt}, .results = {result}}).value();
  TestResult next = result;
  next.sequence = 2;
  result.outcome = Outcome::kPassed;
  run.verdict = Verdict::kPassed;

  EXPECT_FALSE(store->Commit(run, {.results = {next, result}}));
  EXPECT_EQ(store->GetResults(run.id).value().size(), 1U);
  EXPECT_EQ(store->GetRun(run.id).value().verdict, std::nullopt);
}

TEST_F(StoreTest, AVerdictNeverChangesAndAnIdIsNeverReused) {
  run.verdict = Verdict::kFailed;
  store->Commit(run, {}).value();
  run.verdict = Verdict::kPassed;
  EXPECT_FALSE(store->Commit(run, {}));
  EXPECT_FALSE(store->CreateRun(run).value());
  EXPECT_EQ(store->GetRun(run.id).value().verdict, Verdict::kFailed);
}

TEST_F(StoreTest, AReservationIsSeenByEveryProcessUntilItsAttemptEnds) {
  const auto held = [&] {
    const auto tell = [](const Resources& used) {
      return std::optional(std::to_string(used.milli_cpu));
    };
    return Open()->Admit(run, {.number = 2}, tell).value();
  };
  store->Admit(run, attempt, [](const Resources&) { return std::nullopt; }).value();
  EXPECT_EQ(held(), "500");
  attempt.ended = TimePoint();
  store->Commit(run, {.attempts = {attempt}}).value();
  EXPECT_EQ(held(), "0");
}

TEST(SqliteStore, ALaterVersionsFileIsRefused) {
  const TemporaryFolder folder;
  Sqlite::Open(folder.path() / "db").value()->Script("PRAGMA user_version = 999").value();
  EXPECT_THAT(ErrorOf(OpenSqliteStore(folder.path() / "db")), HasSubstr("upgrade assay"));
}

}  // namespace
}  // namespace assay
