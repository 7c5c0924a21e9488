
#include "features/runs/rules/explanation.h"
#include "features/runs/rules/slow_test.h"
#include "schema/table.h"

namespace assay {

schema::Table Explanation::Phases::Fields() {
  using T = Phases;
  return {Required("queueMs", &T::queue), Required("capacityMs", &T::capacity),
          Required("startUpMs", &T::start_up), Required("testsMs", &T::tests),
          Required("retriesMs", &T::retries)};
}

schema::Table Explanation::Shard::Fields() {
  using T = Shard;
  const auto attempt = [](auto member) { return schema::At(&T::attempt, member); };
  return {Required("shardIndex", attempt(&ShardAttempt::shard)),
          Required("try", attempt(&ShardAttempt::shard_try)),
          Required("startedMs", &T::starts_at),
          Required("setupMs", attempt(&ShardAttempt::setup)),
          Required("startUpMs", &T::start_up),
          Required("inTestsMs", &T::in_tests),
          Required("endedMs", &T::ends_at),
          Required("results", &T::results),
          Required("failureCause", attempt(&ShardAttempt::cause)),
          Required("preempted", attempt(&ShardAttempt::preempted)),
          Required("message", attempt(&ShardAttempt::message))};
}

schema::Table Explanation::Longest::Fields() {
  using T = Longest;
  return {Required("name", &T::name), Required("durationMs", &T::duration),
          Required("setsRunLength", &T::sets_the_length),
          Required("splitSavesMs", &T::split_saves)};
}

schema::Table Explanation::Fields() {
  using T = Explanation;
  const auto slowest = [](const T& explanation) {
    return explanation.slowest_test.transform(
        [](const TestResult& one) { return SlowTest{one.test, one.duration}; });
  };
  return {"Explanation",
          {Required("runId", &T::run_id), Required("durationMs", &T::wall),
           Required("inTestsMs", &T::in_tests), Required("guessedDurations", &T::guessed_units),
           Required("preemptions", &T::preemptions), Required("pausedMs", &T::paused),
           Required("phases", &T::phases).Doc("They add up to `durationMs`."),
           Required("shards", &T::shards)
               .Doc("Each shard attempt, by number. `startedMs` and `endedMs` count from the "
                    "submission."),
           Optional("longest", &T::longest).Doc("What ran longest without being split."),
           Computed("slowestTest", slowest).OmittedIfEmpty(), Optional("reuse", &T::reuse)}};
}

}  // namespace assay
