#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "features/reuse/rules/roots.h"

// Works out from a trace what each unit depended on and what it left behind.
// docs/contributors/reuse.md has the rules.
namespace assay::reuse {

// Answers what only the files can tell, once the units have run.
class FileFacts {
 public:
  virtual ~FileFacts() = default;
  // Returns the reading with its value, or a kNever if that has changed since.
  virtual Input Settle(Id reading) = 0;
  // Whether the path is neither an input nor an output.
  virtual bool IsCache(Id path) = 0;
  // Whether what is written there is no output.
  virtual bool IsScratch(Id path) = 0;
  // Whether the path is as it was before its first write.
  virtual bool IsUnchanged(Id path) = 0;
  // Whether it is so, and is a file that was there before the command.
  virtual bool IsUntouched(Id path) = 0;
};

struct Dependencies {
  std::vector<Id> sets;
  std::vector<Id> outputs;    // These two are paths of the trace.
  std::vector<Id> leftovers;  // In temporary folders, where they are not written again.
};

class Attribution {
 public:
  // It adds inputs and sets to `pack`, and the value of each source to `sources`, by its name.
  // All arguments must outlive it.
  Attribution(const Trace& trace, const StartRun& start, const Places& places, FileFacts& files,
              std::map<std::string, std::string>& sources, Pack& pack);

  // Returns groups of the start's units that must share an entry, since the trace does not show
  // which of them left a file.
  [[nodiscard]] std::vector<std::vector<std::size_t>> Inseparable() const;
  // Returns the dependencies of each bundle of the start's units. Call it once.
  std::vector<Dependencies> Collect(std::span<const std::vector<std::size_t>> bundles);

 private:
  // What one root has done, or one isolated unit within a root.
  struct Scope {
    Id outer = kNone;
    Id group = kNone;  // If the root was named for the units of one group alone.
    Id listed_at = 0;
    bool isolated = false;
    bool together = false;                  // Each of its units depends on all that it did.
    std::vector<std::pair<Id, Id>> inputs;  // Each input of the pack, after its event.
    std::unordered_set<Id> known;
    std::set<Id> written;
    std::vector<Id> outputs;
    std::vector<Id> leftovers;
    std::vector<std::size_t> units;  // Those that ran directly in it.
    bool open = true;
    std::map<std::size_t, Id> sets;  // By how many of `inputs` each covers.
  };
  struct Place {
    Id root = kNone;  // A process.
    Id scope = kNone;
    std::optional<bool> ignoring;
    std::optional<int> keeper;      // The thread that has sent the mark `keep`.
    std::unordered_set<Id> waived;  // Paths.
    std::map<int, Id> open_units;   // Scopes, by thread.
    bool started = false;
    std::map<Id, std::set<Id>> records;  // Of a root: inputs of the pack, by number.
    std::set<Id> open_records;
  };

  void PlaceProcesses();
  void Replay();
  void Count(Id at, const Event& event);
  void Mark(const Event& event);
  void UseRecord(Id at, const Event& event);
  // Returns the scopes that a unit ran in directly.
  std::vector<Id> ScopesOf(const UnitRun& run);
  [[nodiscard]] bool IsIgnoring(Id process) const;
  std::vector<Id> ScopesOf(const Event& event);
  // Changes an event's scopes as the marks `keep` and `waive` say.
  void Keep(const Event& event, std::vector<Id>& scopes) const;
  // Whether the input is a port that was free only until the command's own server took it, before
  // the listing. It will be taken at the next listing too.
  [[nodiscard]] bool IsAwaitedPort(Id scope, Id at, const Input& input) const;
  [[nodiscard]] bool IsWithin(Id scope, Id outer) const;
  [[nodiscard]] bool AreOfOneGroup(Id scope, Id other) const;
  void Read(Id scope, Id at, const Event& event);
  // Returns whether the scope's own processes, or those above it, made what the write holds.
  bool IsOwnWork(Id scope, Id write);
  void Connect(Id scope, Id at, const Connection& connection);
  void FindOutputs(Id scope);
  void Depend(Id scope, Id at, Id input);
  Id Intern(Input input);
  Id Never(std::string_view before, Id path, std::string_view after);
  [[nodiscard]] std::map<Id, std::size_t> CutsOf(std::span<const std::size_t> bundle) const;

  const Trace& trace_;
  const StartRun& start_;
  const Places& places_;
  FileFacts& files_;
  std::map<std::string, std::string>& sources_;
  Pack& pack_;
  Roots roots_{trace_, start_};
  std::vector<Place> processes_;
  std::vector<Scope> scopes_;  // The first is for processes that have lost their parents.
  Id main_ = kNone;
  Id acting_root_ = kNone;  // That of the event which is being replayed.
  std::map<UnitMark, std::vector<Id>> marked_;
  std::vector<std::vector<Id>> scopes_of_units_;
  std::unordered_map<Id, Id> writers_;  // The scope of each write.
  std::unordered_map<Id, Id> settled_;  // The input of each reading.
  std::unordered_map<Id, Id> named_;    // The same for each input of the trace.
  std::unordered_map<std::string, Id> interned_;
};

}  // namespace assay::reuse
