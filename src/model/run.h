#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/source.h"
#include "model/suite.h"
#include "model/test_result.h"
#include "model/trust.h"
#include "schema/fwd.h"

namespace assay {

enum class Verdict : std::uint8_t { kPassed, kFailed, kIncomplete, kEmpty, kCancelled };
constexpr auto NamesOf(Verdict /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "incomplete", "empty", "cancelled"});
}

enum class Urgency : std::uint8_t { kPremerge, kRelease, kNightly };
constexpr auto NamesOf(Urgency /*tag*/) {
  return std::to_array<std::string_view>({"premerge", "release", "nightly"});
}

// The final statuses, were the run to end now.
struct Counts {
  std::int64_t passed = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;
  std::int64_t missing = 0;
  std::int64_t flaky = 0;  // Part of `passed`.
  std::int64_t quarantined = 0;
  std::int64_t waived_flaky = 0;  // Part of `flaky`.
  std::int64_t reused = 0;        // Part of `passed` and `skipped`.

  [[nodiscard]] std::int64_t tests() const {
    return passed + failed + skipped + quarantined + missing;
  }
  Counts& operator+=(const Counts& other) {
    for (const auto count :
         {&Counts::passed, &Counts::failed, &Counts::skipped, &Counts::missing, &Counts::flaky,
          &Counts::quarantined, &Counts::waived_flaky, &Counts::reused})
      this->*count += other.*count;
    return *this;
  }
  bool operator==(const Counts&) const = default;

  static schema::Table Fields();
};

// A failure that belongs to no test.
struct SuiteError {
  Cause cause = Cause::kTest;
  std::string message;
  std::string output;

  static schema::Table Fields();
};

// The three figures that decide how many shards a suite is worth.
struct Workload {
  Duration total{};
  Duration longest{};  // Of what cannot be split.
  Duration start_up{};

  static schema::Table Fields();
};

// What reuse has spared a run.
struct ReuseOutcome {
  Duration saved{};                          // What the reused tests took when they ran.
  std::map<std::string, std::int64_t> from;  // How many tests are from each earlier run.

  static schema::Table Fields();
};

// The W3C trace that a run's spans belong to. Each id is in hex.
struct TraceContext {
  std::string trace_id;
  std::string parent_span;  // The caller's, if it sent one.
  std::string span;
  bool sampled = false;

  static schema::Table Fields();
};

struct Progress {
  std::int64_t units_done = 0;
  int live_shards = 0;
  int pending_shards = 0;
  std::optional<TimePoint> expected_end;

  static schema::Table Fields();
};

// What was asked for, and by whom. It is settled when the run is submitted.
struct RunSpec {
  std::string id;
  std::string tenant = "default";
  Urgency urgency = Urgency::kPremerge;
  Suite suite;
  bool on_server = false;  // Otherwise the command that submitted it runs it, in `folder`.
  std::string folder;
  Source source;
  Origin origin;
  Candidate candidate;
  std::string environment;
  std::map<std::string, std::string> labels;
  Authority authority;
  bool trusted = false;  // It gets secrets, and writes the caches that every branch reads.
  std::string submitted_by;
  std::string schedule;
  TraceContext trace;
  std::string rerun_of;
  std::vector<std::string> imported_from;  // The reports, if another system ran the tests.
  int repeats = 0;
  TimePoint submitted;

  [[nodiscard]] SuiteId suite_id() const {
    return {.tenant = tenant, .repository = RepositoryKey(origin.repository), .name = suite.name};
  }

  static schema::Table Fields();
};

// What has happened to a run so far.
struct RunStatus {
  std::int64_t number = 0;  // Its place among all runs. The store sets it on reading.

  // Scheduling.
  std::string cluster = "local";
  bool unplaced = false;              // Then `cluster` is the last one, or the likeliest.
  std::optional<TimePoint> admitted;  // For the first time.
  std::optional<TimePoint> first_result;
  std::optional<TimePoint> ended;
  std::string waiting_for;  // Why a shard cannot start now.
  int position = 0;         // From 1 in its tenant's queue, while it has no shard.
  Progress progress;
  std::string stopped_because;

  // What the runners found.
  std::string source_digest;
  std::vector<std::string> written_by_runs;    // Files that the digest passes over.
  std::map<std::string, std::string> filters;  // From outside the suite, such as PYTEST_ADDOPTS.

  // The plan.
  bool partial = false;
  std::optional<ChangeSelection> change;
  int shards = 1;
  std::string framework;  // Empty until the tests are listed.
  Dispatch dispatch = Dispatch::kPull;
  std::int64_t planned_units = 0;
  std::int64_t guessed_units = 0;
  std::vector<UnitIndex> empty_units;  // They ran, and turned out to hold no test.
  int starts = 0;  // How many starts of a framework have been closed. Zero for a `command` suite.
  std::optional<Workload> measured;
  Resources used;  // By the shard that used most: mean CPU, and peak memory. Zero if unknown.
  ReuseOutcome reuse;

  // The outcome.
  std::optional<Verdict> verdict;
  bool complete = false;  // It has ended with every test accounted for, and no suite error.
  Counts counts;
  std::vector<SuiteError> errors;
  std::vector<std::string> notes;

  [[nodiscard]] bool listed() const { return !framework.empty(); }

  static schema::Table Fields();
};

// Returns why a run waits. One that no admission pass has seen yet has a reason too.
std::string WaitingFor(const RunStatus& run);
// Returns the counts to show. While a run is going, a test with no result yet is not missing.
Counts CountsSoFar(const RunStatus& run);

// A function that needs only one half takes that half.
struct Run : RunSpec, RunStatus {
  static schema::Table Fields();
};

// One start of one shard, under one lease.
struct ShardAttempt {
  int number = 0;  // From 1 in each run.
  int shard = 0;
  int shard_try = 1;
  bool sole = false;  // It is the run's only runner, and its workers are all the shards.
  std::string cluster;
  std::string node;
  bool pending = false;  // Its pod has not started, and `started` is when it was asked for.
  std::string pod;
  std::string image;  // The one that really ran, by its digest.
  Resources reserved;
  TimePoint started;
  Duration setup{};
  std::optional<TimePoint> listed;
  std::optional<TimePoint> ended;
  std::optional<Cause> cause;  // Set when it ended badly.
  bool preempted = false;
  bool closed = false;  // It ran the command to its end, so its output files are the run's.
  std::string message;

  static schema::Table Fields();
};

// The last few durations of a unit, oldest first.
struct Timing {
  std::string unit;
  std::vector<Duration> samples;
};

struct LogChunk {
  int shard_attempt = 0;
  std::int64_t offset = 0;  // In bytes. An attempt's chunks follow one another with no gap.
  std::string text;
};

// What one step of a run adds to the record. It is stored whole or not at all.
struct RunChanges {
  std::vector<const Plan*> sections;  // Of the plan, frozen in this step.
  std::vector<ShardAttempt> attempts;
  std::vector<ShardAttempt> amended;  // With more known about them, and no other change.
  std::vector<TestResult> results;
  std::vector<InterruptedUnit> interrupted_units;
  std::vector<Timing> timings;
  std::vector<LogChunk> logs;
  std::string journal;    // What a successor needs in order to take this step again.
  bool admitted = false;  // These two are set in the step in which it first happened.
  bool first_result = false;
};

// All that is stored about a run, except its logs and the output of its tests.
struct RunRecord {
  Run run;
  Plan plan;
  std::vector<ShardAttempt> attempts;  // By number, from 1.
  std::vector<TestResult> results;
  std::vector<InterruptedUnit> interrupted_units;

  static schema::Table Fields();
};

}  // namespace assay
