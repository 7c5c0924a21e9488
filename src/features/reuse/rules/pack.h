#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/result.h"
#include "model/test_result.h"

// What is stored so that results can be reused. docs/contributors/reuse.md defines the words.
namespace assay::reuse {

// A place in one of the vectors of a pack or a trace.
using Id = std::uint32_t;
inline constexpr Id kNone = UINT32_MAX;

enum class InputKind : std::uint8_t {
  kContent,   // A file's bytes.
  kPresence,  // Whether a path exists, and as what.
  kListing,   // The names in a folder.
  kProgram,   // The bytes of a file that is run, less those that only a debugger reads.
  kFreePort,  // A local port on which nothing listened.
  kFact,      // Something outside the trace, such as a variable.
  kSource,    // A file that an adapter compares. Its value is in the entry's snapshot.
  kSymbol,    // A part of a source.
  kNever,     // A reason why the result cannot be reused.
};

inline bool HasContent(InputKind kind) {
  return kind == InputKind::kContent || kind == InputKind::kProgram;
}

struct Input {
  InputKind kind = InputKind::kContent;
  std::string name;
  std::string value;

  bool operator==(const Input&) const = default;
};

// Inputs, with all those of an earlier set. Units that ran in one process share a chain of these.
struct InputSet {
  Id parent = kNone;
  std::vector<Id> inputs;
};

// Units that stay together: those of one file, and all that are bonded to them.
struct GroupKey {
  std::string file;    // Or the first unit's id.
  std::string digest;  // Of the units' ids, and then of any definitions.

  bool operator==(const GroupKey&) const = default;
};

struct Entry {
  std::string listing;
  std::vector<GroupKey> groups;
  Id facts = kNone;     // These are sets.
  Id snapshot = kNone;  // The value of each source.
  std::vector<Id> sets;
  std::string run_id;
  TimePoint made;
  std::string body;      // An encoded EntryBody. Empty if an input is kNever.
  bool revoked = false;  // Its units failed when they ran anyway.
  bool foreign = false;  // It is from a pack that this run may only read. This is not stored.
};

// In these, a unit is known by its place among the entry's groups' units, each group sorted by id.
struct StoredNative {
  Id unit = kNone;
  std::string data;  // JSON.
};

// What a unit left at a path of the source tree.
struct StoredOutput {
  std::string path;
  std::uint32_t mode = 0;  // As stat gives it. Zero if the unit deleted the path.
  std::string bytes;
};

struct EntryBody {
  std::vector<Observation> results;
  std::vector<StoredNative> natives;
  std::vector<StoredOutput> outputs;
};

// Spares reading a file again while it has the same stamp.
struct KnownDigest {
  std::string stamp;
  std::string digest;
};

// Says that a reusable unit failed twice when it ran anyway, which turns reuse off for a time.
struct Suspension {
  TimePoint since;
  std::string definition;  // The digest of the suite at that time.
  std::string reason;      // Empty if there is no suspension.
};

struct Pack {
  std::vector<Input> inputs;
  std::vector<InputSet> sets;                            // Each comes after its parent.
  std::vector<Entry> entries;                            // Newest first, once tidied.
  std::map<std::string, std::string> texts;              // Of sources: compressed, by their values.
  std::unordered_map<std::string, KnownDigest> digests;  // By absolute path.
  Suspension suspension;

  Id Add(Input input);
  Id Add(InputSet set);
  // Adds all of another pack. Call Tidy afterwards.
  void Append(Pack other, bool foreign);
  // Sorts the entries, and drops repeats and those made before `oldest` or the suspension.
  void Tidy(TimePoint oldest);
};

inline constexpr std::size_t kEntriesForEachFile = 4;
inline constexpr std::size_t kMaxEntryBytes = 32U << 20U;
inline constexpr std::size_t kMaxPackBytes = 256U << 20U;

// Returns what is worth storing of a tidy pack: the newest entries of each file that are not
// foreign, up to `most_bytes` of bodies, and only what those refer to.
Pack Compact(const Pack& pack, std::size_t most_bytes = kMaxPackBytes);

}  // namespace assay::reuse
