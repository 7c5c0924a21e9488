#include "runner/exit_reading.h"

#include "base/testing.h"

namespace assay {
namespace {

std::vector<ExitFacts> EveryExit() {
  std::vector<ExitFacts> all;
  for (const ExitStatus status :
       {ExitStatus{}, {.code = 1}, {.code = 6}, {.code = 127}, {.signal = 11}}) {
    for (unsigned bits = 0; bits < 64; ++bits) {
      const auto has = [bits](unsigned bit) { return (bits & bit) != 0; };
      all.push_back(
          {.status = status,
           .stopped = has(1) ? std::optional(StopReason::kTestTimeout) : std::nullopt,
           .environment_failure = has(2) ? std::optional<std::string>("down") : std::nullopt,
           .premature = has(4),
           .listed = true,
           .test_running = has(8),
           .failure_reported = has(16),
           .units_unreported = has(32)});
    }
  }
  return all;
}

TEST(ReadExit, AShardGoesOnOnlyWhenExitResultsAndPlanAgree) {
  for (const ExitFacts& facts : EveryExit()) {
    const bool explained = facts.status.Is(0) || (facts.status.Is(1) && facts.failure_reported);
    const bool agree = explained && !facts.stopped && !facts.environment_failure &&
                       !facts.premature && !facts.test_running && !facts.units_unreported;
    const ExitReading reading = ReadExit(facts, {.failure_code = 1}, {});
    EXPECT_EQ(!reading.finish, agree);
    EXPECT_EQ(reading.charge_running_test.has_value(), facts.test_running);
    if (!agree && !facts.units_unreported && !facts.failure_reported && !facts.test_running) {
      EXPECT_TRUE(reading.suite_error) << "nothing else would keep the run from passing";
    }
  }
}

TEST(ReadExit, AFailedTestDoesNotExplainAnotherExitCode) {
  const ExitFacts leak{.status = {.code = 23}, .listed = true, .failure_reported = true};
  EXPECT_EQ(ReadExit(leak, {.failure_code = 1}, {}).suite_error.value_or(SuiteError()).message,
            "the command exited with code 23, which no result explains");
}

}  // namespace
}  // namespace assay
