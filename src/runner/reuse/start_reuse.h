#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "runner/reuse/recorder.h"
#include "runner/reuse/reuse_session.h"

namespace assay::reuse {

// Reuse for one start of a framework, or for the whole of a `command` suite.
class StartReuse {
 public:
  struct Options {
    int main_pid = 0;     // Zero for a `command` suite.
    Execution execution;  // Of the main process, with the user's own variables.
    std::vector<std::string> caches;
    std::vector<std::string> ignored;
  };
  // A source that has changed, with a copy of what it held unless it is new.
  struct ChangedSource {
    std::string path;
    Path old;
  };

  StartReuse(ReuseSession& session, Options options);

  // Returns the changed sources of each earlier state that the adapter should compare.
  // `common_paths` are the sources that every unit now depends on.
  std::vector<std::vector<ChangedSource>> Compare(const std::string& key,
                                                  std::span<const std::string> common_paths);
  // Whether some entry of a listing was made with all of these facts.
  [[nodiscard]] bool Recalls(const std::string& key, const Facts& texts) const;
  // Gives each unit its reason, and returns the listing's record, or null if it is not to have one.
  ListingReuse* Decide(Listing& listing, const ListingRun& run, ListingOptions options);
  // Writes the files that the reused units would have, once the platform has let them be reused.
  Result<> Accept(const ListingReuse& listing);
  // Stores the groups that have passed.
  void Record();
  // Takes the final failures of a listing, as places in it, and acts on those that were audits.
  void Judge(const ListingReuse& listing, std::span<const UnitIndex> failures);
  [[nodiscard]] Id Now() const { return session_.tracer().Now(); }

 private:
  struct Comparison {
    Decider decider;
    std::vector<EarlierState> states;
  };

  Decider NewDecider(const std::string& key);
  Result<Facts> FactsOf(ListingOptions& options);
  void Unpack(ListingReuse& own);
  void Rebase(const ListingReuse& own);
  void Explain(const ListingReuse& own, Decider& decider) const;
  void KeepSnapshot(std::size_t first_entry);

  ReuseSession& session_;
  StartSite site_;
  Facts facts_;
  std::map<std::string, Comparison> comparisons_;  // By listing, until it arrives.
  std::deque<ListingReuse> listings_;
  std::map<std::string, std::string> sources_;  // The present value of each, by name.
  std::vector<std::size_t> rebased_;            // Entries that now count as made with those.
  std::set<std::string> common_sources_;
  bool sources_changed_ = false;
};

// Moves a reused entry's results to the platform. Its units are yet to be accounted for.
void ReportResults(const Attempt& attempt, ReusedEntry& reused,
                   std::span<const UnitIndex> plan_index);

}  // namespace assay::reuse
