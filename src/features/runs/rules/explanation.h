#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/run_record.h"
#include "features/reuse/rules/account.h"
#include "schema/fwd.h"

namespace assay {

// Where a run's time went.
struct Explanation {
  // They follow one another, and add up to `wall`.
  struct Phases {
    Duration queue{};     // Until it was admitted.
    Duration capacity{};  // Until a machine had room for its first shard.
    Duration start_up{};  // Until the tests were first listed, `setup` included.
    Duration tests{};     // Until the last shard attempt that made first attempts ended.
    Duration retries{};   // The rest.

    [[nodiscard]] Duration waiting() const { return queue + capacity; }

    static schema::Table Fields();
  };
  struct Shard {
    ShardAttempt attempt;
    Duration starts_at{};
    Duration start_up{};
    Duration in_tests{};
    Duration ends_at{};
    std::int64_t results = 0;

    static schema::Table Fields();
  };
  // What ran longest without being split: a file, a bonded group, a fixed shard or one test.
  struct Longest {
    std::string name;
    std::int64_t units = 0;
    Duration duration{};
    bool sets_the_length = false;  // It is more than an even share.
    Duration split_saves{};        // With `splitBy: test`, on as many shards, and two at least.

    static schema::Table Fields();
  };

  std::string run_id;
  std::int64_t guessed_units = 0;
  Duration wall{};
  Duration in_tests{};  // Over all shards.
  Phases phases;
  int preemptions = 0;
  Duration paused{};  // Part of the phases: with no shard running, after a preemption.
  std::vector<Shard> shards;
  std::optional<Longest> longest;
  std::optional<TestResult> slowest_test;
  std::optional<ReuseAccount> reuse;

  static schema::Table Fields();
};

// A run that has not ended is explained up to `now`.
Explanation Explain(const RunRecord& record, TimePoint now);

}  // namespace assay
