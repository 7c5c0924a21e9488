#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "adapters/shard.h"
#include "runner/command/adapter_socket.h"
#include "runner/command/native_results.h"
#include "runner/reuse/start_reuse.h"

// What a CommandSession knows of a command's starts, listings and workers.
// docs/contributors/adapters.md defines those words.
namespace assay {

struct OpenListing;

// One invocation of a framework.
struct OpenStart {
  enum class Phase : std::uint8_t { kTesting, kClosing, kClosed, kEnded };

  int number = 0;  // From 1.
  std::string framework;
  std::string scope;  // The text before each id: "[py312] ", or nothing.
  std::string key;    // The same for this start on every machine.
  int place = 0;      // From 0 in the command. The starts of one invocation share theirs.
  std::string invocation;
  int connection = 0;
  pid_t process = 0;
  std::vector<std::string> ignored;
  std::vector<OpenListing*> listings;
  std::map<std::string, int> names;          // How often each has named a listing.
  std::unique_ptr<NativeResults> natives;    // Only where the adapter is told `sharing`.
  std::unique_ptr<reuse::StartReuse> reuse;  // Only where it is traced.
  Phase phase = Phase::kTesting;
  std::optional<Message> close;  // The call, while it waits for its reply.
  bool more = false;             // Its adapter knows that another start follows.
  CloseReply closed;
  std::optional<int> exit_code;  // The framework's own, if its adapter has said.
  TimePoint last_heard;
  std::optional<TimePoint> hung_up;
};

struct OpenListing {
  int number = 0;  // From 1.
  OpenStart* start = nullptr;
  ListingReply frozen;
  bool pooled = false;
  bool fail_fast = false;
  std::string name;
  std::string reproduce;
  std::vector<std::string> ids;  // As the adapter spells them.
  std::map<Position, std::vector<std::string>> selects;
  std::unordered_map<UnitIndex, Position> positions;
  reuse::ListingReuse* reuse = nullptr;
};

// A unit's place, the test inside it if it holds several, and that test's occurrence.
using TestAddress = std::tuple<Position, std::string, int>;

struct RunningTest {
  int shard = 0;
  pid_t process = 0;  // Zero: its adapter enforces the timeout.
  TimePoint since;
  TimePoint deadline = TimePoint::max();
  int signals_sent = 0;  // Not zero once it has timed out.
  std::vector<pid_t> signalled;
  std::string reproduce;
};

struct OpenWorker {
  int number = 0;  // From 1.
  OpenListing* listing = nullptr;
  std::vector<int> shards;  // The first is its number on the platform.
  std::set<Position> owed;
  std::set<Position> reported;  // Those of `owed` that have a result.
  std::set<Position> failed;    // Those that have a failure.
  std::map<Position, FileTime> began;
  FileTime took_work = 0;
  std::map<TestAddress, RunningTest> running;
  bool failure_reported = false;
  bool progressed = false;
  // A test has killed the main process. The next start finishes the attempts that this cut short,
  // so that the tests which had not run keep their retry.
  bool resumes = false;
};

// A `take` that waits for a free shard, or for the shard's `setup`.
struct PendingTake {
  Message call;
  OpenListing* listing = nullptr;
  int worker = 0;  // Zero until it has a shard.
  boost::json::object reply;
};

}  // namespace assay
