#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/enum_names.h"
#include "base/shared_optional.h"
#include "model/plan.h"
#include "schema/fwd.h"

namespace assay {

enum class Outcome : std::uint8_t { kPassed, kFailed, kSkipped };
constexpr auto NamesOf(Outcome /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped"});
}

enum class Cause : std::uint8_t { kTest, kEnvironment, kPlatform };
constexpr auto NamesOf(Cause /*tag*/) {
  return std::to_array<std::string_view>({"test", "environment", "platform"});
}

// What tells one way of failing from another.
struct Signature {
  std::string kind;       // The exception's type, or the signal.
  std::string statement;  // Where one is known.
  std::string message;    // With every number masked.

  auto operator<=>(const Signature&) const = default;

  static schema::Table Fields();
};

// Of a failure with the cause `test`.
struct FailureIdentity {
  Signature signature;
  std::string waiver;  // The quarantine that covered it.
  // What the signature's message masks, in order. It is "*" for an address, a time or an id.
  std::vector<std::string> values;
  // Its unit has passed before, and nothing in the source tree that it used has changed since.
  bool unreached = false;

  static schema::Table Fields();
};

// What a runner saw of one test.
struct Observation {
  UnitIndex unit = 0;
  std::string test;    // Empty when the test is the unit itself.
  int occurrence = 1;  // Among this unit's results with this name.
  // The default is the one that cannot turn a run green.
  Outcome outcome = Outcome::kFailed;
  Cause cause = Cause::kTest;  // Of a failure.
  bool reran = false;          // The framework itself ran it again after a failure.
  // From an attempt that the environment ended, whose report may name tests that do not exist.
  bool unconfirmed = false;
  Duration duration{};
  std::string message;
  std::string output;
  std::string reproduce;
  // Of a failure, where the adapter knows better than the message and the output tell.
  std::string kind;
  std::string statement;
  std::string waiver;        // Set by the platform, whatever the runner says.
  bool is_new = false;       // Likewise: it came to light by running, and has never passed before.
  bool final = false;        // No retry may clear this failure, as with a report of a data race.
  std::optional<int> shard;  // The worker's, where one runner has several.
  bool reused = false;       // It is an earlier run's, and `duration` is the time that this saves.

  static schema::Table Fields();
};

// One attempt of one test, as it is recorded for ever.
struct TestResult {
  std::int64_t sequence = 0;  // From 1 in each run.
  UnitIndex unit = 0;
  std::string test;
  int occurrence = 1;  // Among the run's tests with this name.
  int attempt = 1;
  Outcome outcome = Outcome::kFailed;
  std::optional<Cause> cause;
  std::optional<Cause> previous_cause;
  bool after_interruption = false;  // An earlier attempt was cut short while it may have run.
  bool reran = false;
  int shard_attempt = 0;
  int shard = 0;
  std::string node;
  Duration duration{};
  std::string message;
  std::string output;
  std::string reproduce;
  SharedOptional<FailureIdentity> blame;
  std::string reused_from;  // The run that really ran it, if this one did not.

  static schema::Table Fields();
};

// A shard attempt, or one of its workers, ended while it held this unit unreported.
struct InterruptedUnit {
  UnitIndex unit = 0;
  int shard_attempt = 0;
  Cause cause = Cause::kPlatform;
  std::string message;  // Empty: the attempt's own.

  static schema::Table Fields();
};

}  // namespace assay
