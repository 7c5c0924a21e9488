#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/run.h"
#include "schema/fwd.h"

// What a runner and the platform say to each other. Every call carries the lease's token, and is
// safe to repeat. Readers ignore keys that they do not know.
namespace assay {

inline constexpr std::string_view kClaimRoute = "/v1/runner/claim";      // -> Claim
inline constexpr std::string_view kListingRoute = "/v1/runner/listing";  // Listing -> ListingReply
inline constexpr std::string_view kReportRoute = "/v1/runner/report";    // Report -> Batch

inline constexpr std::string_view kCommitRoute = "/v1/runner/commit";  // Pin -> Pin

// With the pod's own token, since it has no lease's yet.
inline constexpr std::string_view kJoinRoute = "/v1/runner/join";  // JoinRequest -> Welcome
// The bodies of these are files.
inline constexpr std::string_view kSourceRoute = "/v1/runner/source";  // GET
inline constexpr std::string_view kCacheRoute = "/v1/runner/cache";    // GET and PUT, ?key=SHA256
inline constexpr std::string_view kArtifactRoute = "/v1/runner/artifact";  // PUT, ?name=PATH

// PUT ?number=N, and GET ?attempt=A&number=N. See Part.
inline constexpr std::string_view kPartRoute = "/v1/runner/part";
// GET gives a line "NAME own" or "NAME shared" for each pack of reusable results that the run may
// read, newest first. GET ?pack=NAME gives one. PUT ?replaces=NAME,... stores one.
inline constexpr std::string_view kReuseRoute = "/v1/runner/reuse";
inline constexpr std::size_t kMaxPacks = 64;
// GET ?digest=SHA256, which is 503 while the file is on its way. With &body=false it is left in the
// folder that a local runner can read.
inline constexpr std::string_view kDataRoute = "/v1/runner/data";
inline constexpr std::string_view kServiceLogRoute = "/v1/runner/service-log";  // GET ?name=SERVICE

inline constexpr const char* kRunnerDataVariable = "ASSAY_RUNNER_DATA";
inline constexpr const char* kRunnerUrlVariable = "ASSAY_RUNNER_URL";
inline constexpr const char* kRunnerTokenVariable = "ASSAY_RUNNER_TOKEN";
inline constexpr const char* kRunnerScratchVariable = "ASSAY_RUNNER_SCRATCH";
// A folder, not yet made, for all the runners of one command. A server's runners have none.
inline constexpr const char* kRunnerSharedVariable = "ASSAY_RUNNER_SHARED";

// The pod chooses its lease's token, so that it can ask again if the answer is lost.
struct JoinRequest {
  std::string cluster;
  std::string job;
  std::string token;

  static schema::Table Fields();
};

struct JoinResponse {
  std::vector<std::string> data;  // The digests to fetch.
  std::string data_cache;         // Its URL, once it is running.

  static schema::Table Fields();
};

struct Claim {
  std::string run_id;
  Suite suite;
  int shard = 0;
  int shards = 1;
  Duration time_left{};
  Duration lease_length = kLeaseLength;
  bool in_pod = false;
  bool wants_source_digest = false;
  bool refuses_retry_loops = false;
  int attempt = 0;
  bool sole = false;            // No other runner takes part, so its workers are the shards.
  bool shared_folder = false;   // Another runner has listed its tests in the same folder.
  bool isolate = false;         // A test has killed a framework's main process.
  bool may_be_partial = false;  // Some tests may be left out, and then no later step may run.
  bool plain_command = false;   // The command has turned out to start no known framework.
  int built_by = 0;             // The attempt that has run the suite's `build`, if one has.
  // Without one the tests run where the runner was started. An empty one is an empty folder.
  std::optional<Source> source;
  std::map<std::string, std::string> variables;  // The target environment's. They win over `env`.
  std::map<std::string, std::string> secrets;    // Variables too, and masked in all that is sent.

  static schema::Table Fields();
};

// A branch can move while shards start, so each says where it saw it and is told the first answer.
struct Pin {
  std::string commit;

  static schema::Table Fields();
};

struct ListingReply {
  bool accepted = false;
  std::vector<UnitIndex> plan_index;  // For each unit of the listing.
  int section = 0;
  int workers = 1;  // How many of this runner's may work on it at once.
  int shards = 1;   // How many shards a sole runner may choose theirs from.
  bool reuses =
      false;  // This runner holds the units that it offered to reuse, and must report them.

  static schema::Table Fields();
};

struct Step {
  UnitIndex unit = 0;
  bool replay = false;  // Run only as context for what follows.

  bool operator==(const Step&) const = default;

  static schema::Table Fields();
};

// A bundle of native results, and of the files that their units wrote. Number 0 holds what the
// suite's `build` made.
struct Part {
  int attempt = 0;  // Set by the platform.
  int number = 0;   // From 1 in each attempt.
  int section = 0;  // Any of its start's.
  bool retry = false;

  static schema::Table Fields();
};

// Says that a runner has no more work in a start of a framework.
struct CloseRequest {
  std::vector<int> sections;
  int start = 0;      // From 0 in the command.
  bool more = false;  // The adapter knows that another start follows.

  static schema::Table Fields();
};

enum class CloseAction : std::uint8_t {
  kStop,    // Ends the command before any gate, report or later step.
  kWait,    // Asks again.
  kSkip,    // Goes on to the next start, with no gate or report.
  kFinish,  // Feeds the main process, and goes on.
};
constexpr auto NamesOf(CloseAction /*tag*/) {
  return std::to_array<std::string_view>({"stop", "wait", "skip", "finish"});
}

struct FinalFailure {
  UnitIndex unit = 0;
  std::string test;  // Empty when the test is the unit itself.
  int occurrence = 1;
  bool excused = false;

  static schema::Table Fields();
};

struct CloseReply {
  CloseAction action = CloseAction::kStop;
  bool passed = false;        // Nothing so far fails the run or leaves it incomplete.
  bool start_passed = false;  // The same, for this start's tests alone.
  bool empty = false;         // No test has passed so far.
  bool first = false;         // This runner is the closer.
  std::vector<Part> parts;    // Oldest first.
  std::vector<FinalFailure> failures;

  static schema::Table Fields();
};

// No steps: there is no more work for this worker.
struct Batch {
  std::vector<Step> steps;
  bool repeated = false;               // Some of it has been handed out before.
  bool stop = false;                   // The runner is to act as on SIGTERM. Any reply may say so.
  std::vector<FinalFailure> failures;  // Of the section, once it has no work left.
  std::optional<CloseReply> closing;

  static schema::Table Fields();
};

// Why a runner or a worker stops, which decides what becomes of the units that it still holds.
enum class Ending : std::uint8_t {
  kDone,          // They never started, through no fault of theirs.
  kEnvironment,   // The environment kept them from running or from reporting.
  kCrashed,       // The process died, and nothing shows in which of them.
  kLost,          // The runner was stopped from outside, or failed.
  kTimedOut,      // The run's time is up.
  kNotRetryable,  // Another try would end the same way.
};
constexpr auto NamesOf(Ending /*tag*/) {
  return std::to_array<std::string_view>(
      {"done", "environment", "crashed", "lost", "timedOut", "hopeless"});
}

struct Finish {
  Ending ending = Ending::kLost;
  std::string message;
  Resources used;          // Mean CPU, and peak memory.
  bool closed = false;     // The command ran to its end, and its exit has been judged.
  bool main_died = false;  // A test took the framework's main process with it.

  static schema::Table Fields();
};

// A worker's process has ended, and its runner goes on.
struct WorkerExit {
  int section = 0;
  int worker = 0;
  Ending ending = Ending::kLost;
  std::string message;
  std::vector<UnitIndex> cut_short;  // A test of each has failed, and the rest did not run.

  static schema::Table Fields();
};

// Time that a unit took outside its tests, such as for loading its file.
struct Overhead {
  UnitIndex unit = 0;
  Duration duration{};

  static schema::Table Fields();
};

// Applied in the order of its fields. An empty one renews the lease.
struct Report {
  std::int64_t sequence = 0;  // From 1, with no gaps.
  std::string log;
  std::string source_digest;
  std::map<std::string, std::string> filters;
  std::optional<Duration> setup;
  std::vector<std::string> notes;
  std::vector<SuiteError> errors;
  std::vector<Observation> observations;
  bool built = false;
  std::vector<Part> parts;  // They have been uploaded.
  std::vector<Overhead> overheads;
  std::vector<UnitIndex> empty;      // They hold no test.
  std::vector<UnitIndex> accounted;  // All of their results have now been sent.
  std::vector<UnitIndex> crashed;    // Never to be replayed.
  std::vector<WorkerExit> exits;
  bool wants_work = false;
  int section = 0;  // These two say who wants it. Only a sole runner numbers its workers.
  int worker = 0;
  std::optional<CloseRequest> closing;
  bool leaving = false;  // A framework is about to exit, so a later step may begin.
  std::optional<Finish> finish;

  static schema::Table Fields();
};

}  // namespace assay
