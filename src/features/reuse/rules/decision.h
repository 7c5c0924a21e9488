#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "features/reuse/rules/pack.h"
#include "features/reuse/rules/variables.h"
#include "model/plan.h"

// Decides which units of a listing can reuse an entry, and says why each of the others runs.
namespace assay::reuse {

struct Group {
  GroupKey key;
  std::vector<UnitIndex> units;  // Places in the listing, sorted by id.
};

// If `whole`, the listing is one group. `definitions` has a text for each unit, or is empty.
std::vector<Group> GroupsOf(const Listing& listing, bool whole,
                            std::span<const std::string> definitions = {});

// An earlier state of the sources, for an adapter to compare with the present one.
struct EarlierState {
  Id snapshot = kNone;
  std::vector<Input> changed;      // Each source that differs, with its earlier value.
  std::vector<std::string> added;  // The common sources that it does not have.
};

// An adapter's answer: the reason for each symbol and source that the changes reach.
struct Reached {
  std::string all;
  std::unordered_map<std::string, std::string> symbols;
  std::unordered_map<std::string, std::string> sources;
};

struct Decision {
  std::optional<std::size_t> entry;  // One whose inputs all hold.
  RunReason reason = RunReason::kNew;
  std::string why;
};

// Checks the entries of one listing against the present. Each input is checked once.
class Decider {
 public:
  // Says whether a path, a port or a source still has the input's value.
  using Holds = std::function<bool(const Input&)>;

  // `pack` must be tidy, and keep its entries while this is used.
  Decider(const Pack& pack, std::string_view listing, Holds holds);

  // Names the sources that every unit now depends on, whether or not its entry does.
  void SetCommonSources(std::set<std::string> names) { common_ = std::move(names); }
  // Returns the few states whose comparison could let entries be reused, newest first.
  std::vector<EarlierState> StatesToCompare();
  void Learn(Id snapshot, Reached reached) { states_[snapshot].answer = std::move(reached); }
  // Returns a decision for each group. Groups that share an entry get it all together or not at
  // all.
  std::vector<Decision> Decide(std::span<const Group> groups, const Facts& facts);
  // Returns each input of an entry that has changed, or that forbids its reuse.
  std::vector<std::string> Differences(const Entry& entry, const Facts& facts);

 private:
  // The first input of each sort that stands against a set.
  struct Findings {
    Id in_tree = kNone;
    Id outside = kNone;
    Id never = kNone;
  };
  struct State {
    std::unordered_map<std::string_view, Id> changed;  // Sources, by name.
    std::vector<std::string> added;
    std::string common_change;
    std::optional<Reached> answer;
    std::unordered_map<Id, Id> first_changed;  // These two are by set.
    std::unordered_map<Id, Id> first_reached;
  };

  bool StillHolds(Id input);
  Findings FindingsOf(const Entry& entry);
  State& StateOf(const Entry& entry);
  // Says how the first of its sources has changed. Empty if none has.
  std::string SourceChange(const Entry& entry);
  // Empty if the changes to sources do not reach the entry.
  std::string ReachedBecause(const Entry& entry);
  Decision Check(std::size_t index, const Facts& facts);

  const Pack& pack_;
  Holds holds_;
  std::set<std::string> common_;
  std::unordered_map<std::string_view, std::vector<std::size_t>> by_file_;  // Newest first.
  std::unordered_map<Id, bool> inputs_;
  std::unordered_map<Id, Findings> sets_;
  std::map<Id, State> states_;
  std::unordered_map<Id, Decision> facts_;
};

// Returns the names of the sources that some entries depend on.
std::set<std::string> SourcesOf(const Pack& pack, std::span<const std::size_t> entries);

// Turns a share of the reusable entries into audits, which run anyway. The part of one entry that
// is left over falls by chance on those older than `young`, so that a small suite is audited too.
void ChooseAudits(std::span<Decision> decisions, const Pack& pack, double share, TimePoint young,
                  unsigned seed);

}  // namespace assay::reuse
