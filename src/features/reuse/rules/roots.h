#pragma once

#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "features/reuse/rules/trace.h"

namespace assay::reuse {

struct ListingRun {
  int number = 0;
  int pid = 0;  // Of the process that sent it.
  bool standalone = false;
  Id listed_at = 0;  // Times are counts of events.
};

struct UnitRun {
  UnitMark unit;
  Id group = kNone;  // The units of a group are reused together.
  std::vector<int> pids;
  bool named = false;  // They ran it. Otherwise they only reported on it.
  Id done_at = 0;
};

struct StartRun {
  int main_pid = 0;  // Zero if it has no main process.
  std::vector<ListingRun> listings;
  std::vector<UnitRun> units;

  [[nodiscard]] Id first_listed() const {
    return listings.empty() ? 0 : listings.front().listed_at;
  }
};

// Finds the processes of a trace that are the roots of one start.
class Roots {
 public:
  struct Root {
    Id listed_at = kNone;
    bool standalone = false;
    std::set<Id> groups;  // Those that it was named for, with kNone for any others.
  };

  // `trace` must outlive it.
  Roots(const Trace& trace, const StartRun& start);

  // Returns the process that had an id at some time.
  [[nodiscard]] Id Find(int pid, Id before) const;
  [[nodiscard]] Id main() const { return main_; }
  // Returns null for a process that is no root.
  [[nodiscard]] const Root* Of(Id process) const;
  // A shell may run other steps, such as a build, before it becomes the main process.
  [[nodiscard]] bool IsEarlierStep(const TracedProcess& process) const {
    return process.parent == main_ && process.first_event < became_main_;
  }

 private:
  // Returns null unless there is such a process, and such a listing.
  Root* Claim(Id process, int list);

  const Trace& trace_;
  std::unordered_multimap<int, Id> by_pid_;
  std::map<int, Id> listed_at_;
  std::map<Id, Root> roots_;
  Id main_ = kNone;
  Id became_main_ = 0;
};

}  // namespace assay::reuse
