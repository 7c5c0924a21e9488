#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "features/reuse/rules/pack.h"
#include "features/reuse/rules/places.h"

// What the processes of a command did, in order.
namespace assay::reuse {

// What a program was started with.
struct Execution {
  std::string program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> variables;
  std::string folder;
};

struct TracedProcess {
  int pid = 0;
  Id parent = kNone;
  Id first_event = 0;
  Id executed_at = 0;     // When it last became another program.
  bool launched = false;  // By the runner. Any other process with no parent has lost its own.
  std::shared_ptr<const Execution> execution;
};

struct TracedPath {
  std::string path;
  Area area = Area::kElsewhere;
  Id last_write = kNone;
};

// A write's `earlier`, where it changes a file that was there before the command.
inline constexpr Id kOlderFile = kNone - 1;

struct Write {
  Id path = 0;
  Id event = 0;
  Id earlier = kNone;  // The write whose content this one keeps, as an append does.
  bool muted = false;
};

// One look at a path, which stands for all further looks until the path is written.
struct Reading {
  Id path = 0;
  InputKind aspect = InputKind::kContent;
  Id write = kNone;  // The last one of the path, or the one that made a folder above it.
  bool is_file = false;
};

// A connection to a socket of a traced process.
struct Connection {
  Id listener = 0;
  std::string address;
};

struct UnitMark {
  int list = 0;
  UnitIndex position = 0;

  auto operator<=>(const UnitMark&) const = default;
};

// Each kind says which vector of the trace an event's subject is in.
enum class EventKind : std::uint8_t {
  kRead,      // readings
  kExamine,   // readings: by a call that does not open the path
  kDeclared,  // readings: by a mark
  kSource,    // readings: by a mark
  kWrite,     // writes
  kConnect,   // connections
  kInput,     // inputs: one that a mark has named, or that a socket gave
  kOpaque,    // inputs: a reason never to reuse, which the mark `ignore` covers
  kWaive,     // paths
  kOverlook,  // paths
  kUnit,      // marks
  kShared,
  kIgnore,
  kHeed,
  kKeep,
  kUnkeep,
  kTogether,
  kRecord,  // The subject of these three is the number of a record.
  kRecorded,
  kRecall,
};

struct Event {
  Id process = 0;
  int thread = 0;
  EventKind kind = EventKind::kRead;
  Id subject = 0;
};

struct Trace {
  std::vector<Event> events;
  std::vector<TracedProcess> processes;  // Each comes after its parent.
  std::vector<TracedPath> paths;
  std::vector<Reading> readings;
  std::vector<Write> writes;
  std::vector<Connection> connections;
  std::vector<Input> inputs;
  std::vector<UnitMark> marks;
};

}  // namespace assay::reuse
