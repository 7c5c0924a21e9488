#include "features/reuse/rules/roots.h"

#include <algorithm>

namespace assay::reuse {

Roots::Roots(const Trace& trace, const StartRun& start) : trace_(trace) {
  for (Id process = 0; process < trace.processes.size(); ++process)
    by_pid_.emplace(trace.processes[process].pid, process);
  main_ = Find(start.main_pid, start.first_listed());
  if (main_ != kNone && trace.processes[main_].executed_at <= start.first_listed())
    became_main_ = trace.processes[main_].executed_at;
  for (const ListingRun& listing : start.listings) {
    listed_at_[listing.number] = listing.listed_at;
    Claim(main_, listing.number);
    const Id process = listing.standalone ? Find(listing.pid, listing.listed_at) : kNone;
    if (Root* root = Claim(process, listing.number)) root->standalone = true;
  }
  for (const UnitRun& run : start.units) {
    const Id group = run.named ? run.group : kNone;
    for (const int pid : run.pids) {
      if (Root* root = Claim(Find(pid, run.done_at), run.unit.list)) root->groups.insert(group);
    }
  }
  for (const Event& event : trace.events) {
    if (event.kind == EventKind::kUnit) Claim(event.process, trace.marks[event.subject].list);
  }
}

Id Roots::Find(int pid, Id before) const {
  Id found = kNone;
  for (auto [same, end] = by_pid_.equal_range(pid); same != end; ++same) {
    if (trace_.processes[same->second].first_event <= before &&
        (found == kNone || same->second > found))
      found = same->second;
  }
  return found;
}

const Roots::Root* Roots::Of(Id process) const {
  const auto root = roots_.find(process);
  return root == roots_.end() ? nullptr : &root->second;
}

Roots::Root* Roots::Claim(Id process, int list) {
  const auto listed = listed_at_.find(list);
  if (process == kNone || listed == listed_at_.end()) return nullptr;
  Root& root = roots_[process];
  root.listed_at = std::min(root.listed_at, listed->second);
  return &root;
}

}  // namespace assay::reuse
