#include "features/reuse/rules/decision.h"

#include <algorithm>
#include <set>

#include "base/crypto.h"
#include "base/seeded_random.h"
#include "base/text.h"
#include "engine/planning.h"

namespace assay::reuse {
namespace {

constexpr std::size_t kMostStates = 3;
constexpr std::size_t kIdsDigits = 32;

// Folds a set's chain from its far end, and keeps the value of each link in `known`.
template <typename T, typename Step>
T Fold(const Pack& pack, Id set, std::unordered_map<Id, T>& known, T value, const Step& step) {
  std::vector<Id> chain;
  for (; set != kNone && !known.contains(set); set = pack.sets[set].parent) chain.push_back(set);
  if (set != kNone) value = known.at(set);
  for (; !chain.empty(); chain.pop_back()) {
    for (const Id input : pack.sets[chain.back()].inputs) step(value, input);
    known[chain.back()] = value;
  }
  return value;
}

// Returns the first of an entry's inputs that `matches`, with its own sets before those above.
template <typename Predicate>
Id FirstMatch(const Pack& pack, const Entry& entry, std::unordered_map<Id, Id>& known,
              const Predicate& matches) {
  for (const Id set : entry.sets) {
    const Id found = Fold(pack, set, known, kNone, [&](Id& first, Id input) {
      if (first == kNone && matches(pack.inputs[input])) first = input;
    });
    if (found != kNone) return found;
  }
  return kNone;
}

template <typename Visit>
void ForEachInput(const Pack& pack, const Entry& entry, std::set<Id>& seen, const Visit& visit) {
  for (Id set : entry.sets) {
    for (; set != kNone && seen.insert(set).second; set = pack.sets[set].parent)
      std::ranges::for_each(pack.sets[set].inputs, visit);
  }
}

bool IsCheckedByValue(InputKind kind) { return kind <= InputKind::kFreePort; }

std::string Change(const Input& input) {
  const std::string_view name = Shown(input.name);
  if (input.kind == InputKind::kFreePort) return Format("something now listens on port {}", name);
  if (input.kind == InputKind::kListing)
    return Format("the files in {} changed", name == "." ? "the top folder" : name);
  return Format("{} {}", name, input.value == "-" ? "was added" : "changed");
}

std::vector<std::string> ChangedFacts(const Pack& pack, Id set, Facts now) {
  std::vector<std::string> changes;
  for (const Id id : pack.sets[set].inputs) {
    const Input& fact = pack.inputs[id];
    const auto present = now.extract(fact.name);
    if (!present || present.mapped() != fact.value) changes.push_back(fact.name);
  }
  for (const auto& [name, value] : now) changes.push_back(name);
  return changes;
}

// Says why entries with these facts run. A fact may be a program that the change has made, and then
// that comes first.
Decision JudgeFacts(const Pack& pack, Id set, const Facts& now) {
  const std::vector<std::string> changed = ChangedFacts(pack, set, now);
  if (changed.empty()) return {.reason = RunReason::kReused};
  if (const auto own = std::ranges::find_if_not(changed, IsOfSurroundings); own != changed.end())
    return {.reason = RunReason::kChanged, .why = *own + " changed"};
  std::vector<std::string> variables;
  for (const std::string& name : changed) {
    if (name.starts_with(kVariableFact)) variables.push_back(name.substr(kVariableFact.size()));
  }
  const std::string what =
      variables.size() > 1 ? "the variables " + JoinFirstFew(variables) : changed.front();
  return {.reason = RunReason::kSurroundings, .why = what + " changed"};
}

// Says why a group runs whose file has an entry with other keys.
Decision OtherUnits(std::span<const GroupKey> keys, const GroupKey& group) {
  const bool has_same_tests =
      keys.size() == 1 && keys.front().digest.starts_with(group.digest.substr(0, kIdsDigits));
  return {.reason = RunReason::kChanged,
          .why = has_same_tests ? "its command or settings changed" : "its list of tests changed"};
}

const std::string* ReasonIn(const Reached& reached, const Input& input) {
  if (input.kind != InputKind::kSymbol && input.kind != InputKind::kSource) return nullptr;
  const auto& reasons = input.kind == InputKind::kSymbol ? reached.symbols : reached.sources;
  const auto found = reasons.find(input.name);
  return found == reasons.end() ? nullptr : &found->second;
}

}  // namespace

std::vector<Group> GroupsOf(const Listing& listing, bool whole,
                            std::span<const std::string> definitions) {
  std::vector<Group> groups;
  std::vector<std::size_t> places(listing.units.size());
  for (UnitIndex unit = 0; const UnitIndex first : FirstsOfGroups(listing, true, whole)) {
    if (first == unit) {
      places[unit] = groups.size();
      groups.emplace_back();
    }
    groups[places[first]].units.push_back(unit++);
  }
  for (Group& group : groups) {
    std::ranges::stable_sort(group.units, {}, [&](UnitIndex unit) -> const std::string& {
      return listing.units[unit].id;
    });
    Sha256 ids;
    std::string defined;
    for (const UnitIndex unit : group.units) {
      const std::string& id = listing.units[unit].id;
      ids.Add({id.c_str(), id.size() + 1});
      if (unit < definitions.size()) defined.append(definitions[unit]).push_back('\0');
    }
    const Unit& first = listing.units[group.units.front()];
    const std::string& file = first.file.empty() ? first.id : first.file;
    group.key = {.file = whole ? "" : file, .digest = ids.Finish().substr(0, kIdsDigits)};
    if (!defined.empty()) group.key.digest += FactDigest(defined);
  }
  return groups;
}

Decider::Decider(const Pack& pack, std::string_view listing, Holds holds)
    : pack_(pack), holds_(std::move(holds)) {
  for (std::size_t index = 0; index < pack.entries.size(); ++index) {
    if (pack.entries[index].listing != listing) continue;
    for (const GroupKey& group : pack.entries[index].groups) by_file_[group.file].push_back(index);
  }
}

bool Decider::StillHolds(Id input) {
  const auto [known, is_new] = inputs_.try_emplace(input);
  if (is_new) known->second = holds_(pack_.inputs[input]);
  return known->second;
}

Decider::Findings Decider::FindingsOf(const Entry& entry) {
  const auto step = [this](Findings& found, Id id) {
    const Input& input = pack_.inputs[id];
    if (input.kind == InputKind::kNever) found.never = std::min(found.never, id);
    if (!IsCheckedByValue(input.kind)) return;
    const bool in_tree = input.kind != InputKind::kFreePort && IsInTree(input.name);
    Id& first = in_tree ? found.in_tree : found.outside;
    if (first == kNone && found.in_tree == kNone && !StillHolds(id)) first = id;
  };
  Findings all;
  for (const Id set : entry.sets) {
    const Findings found = Fold(pack_, set, sets_, Findings(), step);
    for (const auto sort : {&Findings::in_tree, &Findings::outside, &Findings::never}) {
      if (all.*sort == kNone) all.*sort = found.*sort;
    }
  }
  return all;
}

Decider::State& Decider::StateOf(const Entry& entry) {
  const auto [known, is_new] = states_.try_emplace(entry.snapshot);
  State& state = known->second;
  if (!is_new) return state;
  std::set<std::string_view> added(common_.begin(), common_.end());
  for (const Id source : pack_.sets[entry.snapshot].inputs) {
    const Input& input = pack_.inputs[source];
    const bool is_common = added.erase(input.name) > 0;
    if (StillHolds(source)) continue;
    state.changed.emplace(input.name, source);
    if (is_common) state.common_change = Change(input);
  }
  state.added = {added.begin(), added.end()};
  if (!added.empty()) state.common_change = Format("{} was added", Shown(*added.begin()));
  return state;
}

std::string Decider::SourceChange(const Entry& entry) {
  State& state = StateOf(entry);
  if (state.changed.empty() || !state.common_change.empty()) return state.common_change;
  const Id source = FirstMatch(pack_, entry, state.first_changed, [&](const Input& input) {
    return input.kind == InputKind::kSource && state.changed.contains(input.name);
  });
  return source == kNone ? "" : Change(pack_.inputs[source]);
}

std::string Decider::ReachedBecause(const Entry& entry) {
  std::string change = SourceChange(entry);
  State& state = StateOf(entry);
  if (change.empty() || !state.answer) return change;
  if (!state.answer->all.empty()) return state.answer->all;
  const Id reached = FirstMatch(pack_, entry, state.first_reached, [&](const Input& input) {
    return ReasonIn(*state.answer, input) != nullptr;
  });
  if (reached == kNone) return "";
  const std::string& reason = *ReasonIn(*state.answer, pack_.inputs[reached]);
  return reason.empty() ? Change(pack_.inputs[reached]) : reason;
}

std::vector<EarlierState> Decider::StatesToCompare() {
  std::set<std::size_t> wanted;
  for (const auto& [file, entries] : by_file_) {
    for (const std::size_t index : entries) {
      const Entry& entry = pack_.entries[index];
      const Findings found = FindingsOf(entry);
      if (found.in_tree != kNone || (found.outside != kNone && index != entries.front())) continue;
      if (SourceChange(entry).empty()) break;
      wanted.insert(index);
    }
  }
  // The state that most entries have is the last run's, however old their results are.
  std::map<Id, std::vector<std::size_t>> by_snapshot;
  for (const std::size_t index : wanted)
    by_snapshot[pack_.entries[index].snapshot].push_back(index);
  std::vector<std::vector<std::size_t>> ranked;
  ranked.reserve(by_snapshot.size());
  for (auto& [snapshot, entries] : by_snapshot) ranked.push_back(std::move(entries));
  const auto newest_of_their_files = [&](const std::vector<std::size_t>& entries) {
    return std::ranges::count_if(entries, [&](std::size_t index) {
      return by_file_.at(pack_.entries[index].groups.front().file).front() == index;
    });
  };
  std::ranges::sort(ranked, {}, [&](const std::vector<std::size_t>& entries) {
    return std::pair(-newest_of_their_files(entries), entries.front());
  });
  ranked.resize(std::min(ranked.size(), kMostStates));

  std::vector<EarlierState> states;
  for (const std::vector<std::size_t>& entries : ranked) {
    const Entry& first = pack_.entries[entries.front()];
    EarlierState state{.snapshot = first.snapshot, .added = StateOf(first).added};
    for (const auto& [name, source] : StateOf(first).changed)
      state.changed.push_back(pack_.inputs[source]);
    std::ranges::sort(state.changed, {}, &Input::name);
    const auto has_text = [&](const Input& source) { return pack_.texts.contains(source.value); };
    if (std::ranges::all_of(state.changed, has_text)) states.push_back(std::move(state));
  }
  return states;
}

Decision Decider::Check(std::size_t index, const Facts& facts) {
  const Entry& entry = pack_.entries[index];
  const auto because = [](RunReason reason, std::string why) {
    return Decision{.reason = reason, .why = std::move(why)};
  };
  const Findings found = FindingsOf(entry);
  if (found.in_tree != kNone)
    return because(RunReason::kChanged, Change(pack_.inputs[found.in_tree]));
  if (std::string why = ReachedBecause(entry); !why.empty())
    return because(RunReason::kChanged, std::move(why));
  const auto [known, is_new] = facts_.try_emplace(entry.facts);
  if (is_new) known->second = JudgeFacts(pack_, entry.facts, facts);
  if (known->second.reason == RunReason::kChanged) return known->second;
  // A file outside the tree may be a package that the change has upgraded.
  if (found.outside != kNone) {
    const Input& input = pack_.inputs[found.outside];
    return because(
        input.kind == InputKind::kFreePort ? RunReason::kSurroundings : RunReason::kChanged,
        Change(input));
  }
  if (found.never != kNone)
    return because(RunReason::kUnseen, "it " + pack_.inputs[found.never].name);
  if (known->second.reason != RunReason::kReused) return known->second;
  if (entry.revoked || entry.body.empty())
    return because(RunReason::kUnseen, "it has failed with the same inputs");
  return {.entry = index, .reason = RunReason::kReused};
}

std::vector<Decision> Decider::Decide(std::span<const Group> groups, const Facts& facts) {
  std::vector<Decision> decisions(groups.size(), {.why = "it has no earlier pass"});
  std::unordered_map<std::string_view, std::size_t> places;
  for (std::size_t place = 0; place < groups.size(); ++place)
    places.emplace(groups[place].key.digest, place);
  const auto is_free = [&](const GroupKey& key) {
    const auto place = places.find(key.digest);
    return place != places.end() && groups[place->second].key == key &&
           !decisions[place->second].entry;
  };
  for (std::size_t place = 0; place < groups.size(); ++place) {
    const auto entries = by_file_.find(groups[place].key.file);
    if (entries == by_file_.end() || decisions[place].entry) continue;
    for (const std::size_t index : entries->second) {
      const std::vector<GroupKey>& keys = pack_.entries[index].groups;
      Decision decision = Check(index, facts);
      if (decision.reason != RunReason::kChanged && !std::ranges::all_of(keys, is_free))
        decision = OtherUnits(keys, groups[place].key);
      if (decision.entry) {
        for (const GroupKey& key : keys) decisions[places.at(key.digest)] = decision;
        break;
      }
      if (index == entries->second.front()) decisions[place] = std::move(decision);
      // An older pass with the same inputs is in doubt too.
      if (pack_.entries[index].revoked) break;
    }
  }
  return decisions;
}

std::vector<std::string> Decider::Differences(const Entry& entry, const Facts& facts) {
  std::vector<std::string> all = ChangedFacts(pack_, entry.facts, facts);
  for (std::string& fact : all) fact += " changed";
  const State& state = StateOf(entry);
  std::set<Id> seen;
  ForEachInput(pack_, entry, seen, [&](Id id) {
    const Input& input = pack_.inputs[id];
    if (input.kind == InputKind::kNever) all.push_back("it " + input.name);
    if (IsCheckedByValue(input.kind) && !StillHolds(id)) all.push_back(Change(input));
    if (const std::string* reason = state.answer ? ReasonIn(*state.answer, input) : nullptr)
      all.push_back(Format("{} ({})", *reason, input.name));
  });
  return all;
}

std::set<std::string> SourcesOf(const Pack& pack, std::span<const std::size_t> entries) {
  std::set<Id> seen;
  std::vector<bool> is_known(pack.inputs.size());
  std::set<std::string> names;
  for (const std::size_t entry : entries) {
    ForEachInput(pack, pack.entries[entry], seen, [&](Id id) {
      if (!is_known[id] && pack.inputs[id].kind == InputKind::kSource)
        names.insert(pack.inputs[id].name);
      is_known[id] = true;
    });
  }
  return names;
}

void ChooseAudits(std::span<Decision> decisions, const Pack& pack, double share, TimePoint young,
                  unsigned seed) {
  std::set<std::size_t> distinct;
  for (const Decision& decision : decisions) {
    if (decision.entry) distinct.insert(*decision.entry);
  }
  std::vector<std::size_t> entries(distinct.begin(), distinct.end());
  SeededRandom random(seed);
  random.Shuffle(entries);
  const double wanted = share * static_cast<double>(entries.size());
  auto count = static_cast<std::size_t>(wanted);
  constexpr int kSteps = 1'000'000;
  if (count < entries.size() && pack.entries[entries[count]].made < young &&
      random.Below(kSteps) < (wanted - static_cast<double>(count)) * kSteps)
    ++count;
  entries.resize(count);
  std::ranges::sort(entries);
  for (Decision& decision : decisions) {
    if (!decision.entry || !std::ranges::binary_search(entries, *decision.entry)) continue;
    decision.reason = RunReason::kAudit;
    decision.why = "it was picked to check that reuse is right";
  }
}

}  // namespace assay::reuse
