#include "features/reuse/rules/pack.h"

#include <algorithm>
#include <tuple>

namespace assay::reuse {
namespace {

// Copies sets from one pack to another, each distinct input and set once.
class SetCopier {
 public:
  SetCopier(const Pack& from, Pack& to)
      : from_(from), to_(to), inputs_(from.inputs.size(), kNone), sets_(from.sets.size(), kNone) {}

  Id Copy(Id set) {
    std::vector<Id> chain;
    for (Id link = set; link != kNone && sets_[link] == kNone; link = from_.sets[link].parent)
      chain.push_back(link);
    for (; !chain.empty(); chain.pop_back()) sets_[chain.back()] = CopyLink(chain.back());
    return set == kNone ? kNone : sets_[set];
  }

 private:
  Id CopyLink(Id link) {
    const InputSet& set = from_.sets[link];
    InputSet copy{.parent = set.parent == kNone ? kNone : sets_[set.parent]};
    copy.inputs.reserve(set.inputs.size());
    for (const Id input : set.inputs) copy.inputs.push_back(CopyInput(input));
    std::size_t hash = copy.parent;
    for (const Id input : copy.inputs) hash = (hash * 1'000'003) + input;
    for (auto [same, end] = known_sets_.equal_range(hash); same != end; ++same) {
      const InputSet& other = to_.sets[same->second];
      if (other.parent == copy.parent && other.inputs == copy.inputs) return same->second;
    }
    return known_sets_.emplace(hash, to_.Add(std::move(copy)))->second;
  }

  Id CopyInput(Id id) {
    if (inputs_[id] != kNone) return inputs_[id];
    const Input& input = from_.inputs[id];
    const auto [known, is_new] = known_inputs_.try_emplace(Format(
        "{} {} {}{}", static_cast<int>(input.kind), input.name.size(), input.name, input.value));
    if (is_new) known->second = to_.Add(input);
    return inputs_[id] = known->second;
  }

  const Pack& from_;
  Pack& to_;
  std::vector<Id> inputs_;
  std::vector<Id> sets_;
  std::unordered_map<std::string, Id> known_inputs_;
  std::unordered_multimap<std::size_t, Id> known_sets_;
};

auto IdentityOf(const Entry& entry) {
  return std::tie(entry.made, entry.run_id, entry.listing, entry.groups.front().digest);
}

}  // namespace

Id Pack::Add(Input input) {
  inputs.push_back(std::move(input));
  return inputs.size() - 1;
}

Id Pack::Add(InputSet set) {
  sets.push_back(std::move(set));
  return sets.size() - 1;
}

void Pack::Append(Pack other, bool foreign) {
  const auto first_input = static_cast<Id>(inputs.size());
  const auto shift = [first_set = static_cast<Id>(sets.size())](Id& set) {
    if (set != kNone) set += first_set;
  };
  std::ranges::move(other.inputs, std::back_inserter(inputs));
  for (InputSet& set : other.sets) {
    shift(set.parent);
    for (Id& input : set.inputs) input += first_input;
    sets.push_back(std::move(set));
  }
  for (Entry& entry : other.entries) {
    shift(entry.facts);
    shift(entry.snapshot);
    std::ranges::for_each(entry.sets, shift);
    entry.foreign = foreign;
    entries.push_back(std::move(entry));
  }
  texts.merge(other.texts);
  digests.merge(other.digests);
  if (other.suspension.since > suspension.since) suspension = std::move(other.suspension);
}

void Pack::Tidy(TimePoint oldest) {
  if (suspension.since < oldest) suspension = {};
  oldest = std::max(oldest, suspension.since);
  std::ranges::stable_sort(entries, std::greater<>(), IdentityOf);
  std::vector<Entry> kept;
  for (Entry& entry : entries) {
    if (entry.made < oldest) break;
    if (!kept.empty() && IdentityOf(kept.back()) == IdentityOf(entry)) {
      kept.back().revoked |= entry.revoked;
    } else {
      kept.push_back(std::move(entry));
    }
  }
  entries = std::move(kept);
}

Pack Compact(const Pack& pack, std::size_t most_bytes) {
  Pack kept{.digests = pack.digests, .suspension = pack.suspension};
  SetCopier copier(pack, kept);
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> counts;
  std::size_t bytes = 0;
  for (const Entry& entry : pack.entries) {
    if (entry.foreign) continue;
    std::size_t& newer = counts[{entry.listing, entry.groups.front().file}];
    // An entry with no results only explains why its file runs, and the newest does that. A revoked
    // one stays until it expires, since another pack may still hold it.
    const bool is_spare = newer >= kEntriesForEachFile || (entry.body.empty() && newer > 0) ||
                          bytes + entry.body.size() > most_bytes;
    if (is_spare && !entry.revoked) continue;
    ++newer;
    bytes += entry.body.size();
    Entry& copy = kept.entries.emplace_back(entry);
    copy.facts = copier.Copy(entry.facts);
    copy.snapshot = copier.Copy(entry.snapshot);
    for (Id& set : copy.sets) set = copier.Copy(set);
  }
  for (const Input& input : kept.inputs) {
    if (input.kind != InputKind::kSource) continue;
    if (const auto text = pack.texts.find(input.value); text != pack.texts.end())
      kept.texts.insert(*text);
  }
  return kept;
}

}  // namespace assay::reuse
