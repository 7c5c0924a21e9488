#include "runner/reuse/recorder.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "features/reuse/rules/pack_format.h"
#include "runner/reuse/outputs.h"

namespace assay::reuse {
namespace {

using trace::FileState;

class LiveFiles final : public FileFacts {
 public:
  LiveFiles(const Recording& recording, std::set<std::string> programs)
      : recording_(recording), programs_(std::move(programs)), caches_(trace_.paths.size()) {}

  Input Settle(Id id) override {
    const Reading& reading = trace_.readings[id];
    const trace::Sight& sight = log_.sight(id);
    const std::string& path = trace_.paths[reading.path].path;
    const std::string name = log_.places().NameOf(path);
    const bool has_content = HasContent(reading.aspect) && sight.state.is_file();
    const auto value_of = [&](const FileState& state, std::span<const std::string> names) {
      return recording_.values.ValueOf(path, reading.aspect, state, names, recording_.site.caches);
    };
    const FileState now = FileState::Of(path);
    Result<std::string> value = has_content && now != sight.state
                                    ? Invalid("was changed while tests ran")
                                    : value_of(sight.state, sight.names);
    // What no traced process has changed, someone else may have, and a later test then saw that.
    const bool is_listing = reading.aspect == InputKind::kListing;
    if (value && !has_content && !sight.superseded && !IsWrittenSince(reading) &&
        value_of(now, is_listing ? trace::NamesIn(path) : sight.names).value_or("") != *value)
      value = Invalid("was changed while tests ran");
    if (value) return {.kind = reading.aspect, .name = name, .value = std::move(*value)};
    return {.kind = InputKind::kNever,
            .name = Format("uses {}, which {}", Shown(name), value.error().message)};
  }

  bool IsCache(Id id) override {
    const std::string& path = trace_.paths[id].path;
    if (!caches_[id]) caches_[id] = programs_.contains(path) || recording_.site.caches.Cover(path);
    return caches_[id].value_or(false);
  }

  bool IsScratch(Id id) override {
    const StartSite& site = recording_.site;
    const Path path = trace_.paths[id].path;
    if (!IsInside(path, site.folder)) return false;
    for (Path part = path.lexically_relative(site.folder); !part.empty();
         part = part.parent_path()) {
      const auto covers = [&](const Glob& glob) {
        return glob.Matches(part.native()) || glob.Matches(part.native() + "/_");
      };
      if (std::ranges::any_of(site.scratch, covers)) return true;
    }
    return false;
  }

  bool IsUnchanged(Id id) override {
    const auto [known, is_new] = unchanged_.try_emplace(id);
    if (is_new) known->second = log_.before(id) == FileState::Of(trace_.paths[id].path);
    return known->second;
  }

  bool IsUntouched(Id id) override {
    return log_.before(id).value_or(FileState()).is_file() && IsUnchanged(id);
  }

 private:
  [[nodiscard]] bool IsWrittenSince(const Reading& reading) const {
    return log_.WriteBehind(reading.path) != reading.write;
  }

  const Recording& recording_;
  const trace::TraceLog& log_ = recording_.log;
  const Trace& trace_ = log_.trace();
  std::set<std::string> programs_;
  std::vector<std::optional<bool>> caches_;
  std::unordered_map<Id, bool> unchanged_;
};

// Groups that get one entry.
struct Bundle {
  const ListingReuse* listing = nullptr;
  std::vector<const Group*> groups;
  std::vector<std::size_t> runs;  // Their units, as places in the StartRun.
  bool passed = true;
};

class Bundler {
 public:
  Bundler(std::span<const ListingReuse* const> listings, int main_pid)
      : start_{.main_pid = main_pid} {
    for (const ListingReuse* listing : listings) {
      start_.listings.push_back(listing->run);
      const std::size_t first = bundles_.size();
      for (const Group& group : listing->groups) Add(*listing, group);
      for (std::size_t next = first; !listing->natives.empty() && next < bundles_.size(); ++next)
        Join(first, next);
    }
  }

  [[nodiscard]] const StartRun& start() const { return start_; }

  // `inseparable` are places in the StartRun.
  std::vector<Bundle> Finish(const std::vector<std::vector<std::size_t>>& inseparable) && {
    for (const std::vector<std::size_t>& runs : inseparable) {
      for (const std::size_t run : runs) Join(owners_[runs.front()], owners_[run]);
    }
    for (std::size_t index = 0; index < bundles_.size(); ++index) {
      Bundle& into = bundles_[First(index)];
      Bundle& bundle = bundles_[index];
      if (&into == &bundle) continue;
      into.passed &= std::exchange(bundle.passed, false) && bundle.listing == into.listing;
      std::ranges::copy(bundle.groups, std::back_inserter(into.groups));
      std::ranges::copy(bundle.runs, std::back_inserter(into.runs));
    }
    std::erase_if(bundles_, [](const Bundle& bundle) { return !bundle.passed; });
    return std::move(bundles_);
  }

 private:
  void Add(const ListingReuse& listing, const Group& group) {
    Bundle bundle{.listing = &listing, .groups = {&group}};
    for (const UnitIndex unit : group.units) {
      const ListingReuse::UnitLog& log = listing.units[unit];
      bundle.passed &= log.done_at != kNone && !log.troubled;
      if (log.done_at == kNone && log.pids.empty()) continue;
      bundle.runs.push_back(start_.units.size());
      owners_.push_back(bundles_.size());
      start_.units.push_back({.unit = {.list = listing.run.number, .position = unit},
                              .group = static_cast<Id>(bundles_.size()),
                              .pids = log.pids,
                              .named = log.named,
                              .done_at = log.done_at});
    }
    if (bundle.runs.empty()) return;
    parents_.push_back(bundles_.size());
    bundles_.push_back(std::move(bundle));
  }

  std::size_t First(std::size_t bundle) {
    while (parents_[bundle] != bundle) bundle = parents_[bundle] = parents_[parents_[bundle]];
    return bundle;
  }

  void Join(std::size_t one, std::size_t other) {
    const auto [first, second] = std::minmax({First(one), First(other)});
    parents_[second] = first;
  }

  StartRun start_;
  std::vector<Bundle> bundles_;
  std::vector<std::size_t> parents_;  // By bundle.
  std::vector<std::size_t> owners_;   // The bundle of each unit of the StartRun.
};

bool HoldsSecret(const SecretMask& mask, const std::string& text) {
  return !mask.empty() && mask.Apply(text) != text;
}

// The error of each of these says why the bundle cannot be reused.
Result<EntryBody> ResultsOf(const Bundle& bundle, const SecretMask& mask) {
  EntryBody body{.natives = bundle.listing->natives};
  for (Id place = 0; const Group* group : bundle.groups) {
    for (const UnitIndex unit : group->units) {
      const ListingReuse::UnitLog& log = bundle.listing->units[unit];
      for (const Observation& result : log.results) {
        if (HoldsSecret(mask, result.test) || HoldsSecret(mask, result.message))
          return Invalid("has a secret in a result");
        body.results.emplace_back(result).unit = place;
      }
      for (const StoredNative& native : log.natives)
        body.natives.push_back({.unit = native.unit == kNone ? kNone : place, .data = native.data});
      ++place;
    }
  }
  return body;
}

Result<std::string> BodyOf(const Recording& recording, const Bundle& bundle,
                           std::span<const Id> outputs) {
  EntryBody body = ASSAY_TRY(ResultsOf(bundle, recording.mask));
  const Places& places = recording.log.places();
  std::size_t bytes = 0;
  for (const Id path : outputs) {
    const std::string name = places.NameOf(recording.log.trace().paths[path].path);
    Result<StoredOutput> output = ReadOutput(places.tree, name);
    bytes += output ? output->bytes.size() : 0;
    if (!output || bytes > kMaxEntryBytes || HoldsSecret(recording.mask, output->bytes))
      return Invalid("leaves {}, which cannot be stored", name);
    body.outputs.push_back(std::move(*output));
  }
  // What is in a folder comes before the folder, which may have been deleted.
  std::ranges::sort(body.outputs, std::greater<>(), &StoredOutput::path);
  std::string encoded = EncodeBody(body);
  if (encoded.size() > kMaxEntryBytes) return Invalid("has results of over 32 MiB");
  return encoded;
}

void Forbid(Entry& entry, std::string reason, Pack& pack) {
  const Id never = pack.Add({.kind = InputKind::kNever, .name = std::move(reason)});
  entry.sets.push_back(pack.Add(InputSet{.inputs = {never}}));
  entry.body.clear();
}

}  // namespace

void RecordEntries(const Recording& recording, std::span<const ListingReuse* const> listings,
                   Pack& pack) {
  Bundler bundler(listings, recording.site.main_pid);
  if (bundler.start().units.empty()) return;
  const StartRun start = bundler.start();
  std::set<std::string> programs;
  for (const ListingReuse* listing : listings)
    programs.insert(listing->programs.begin(), listing->programs.end());
  LiveFiles files(recording, std::move(programs));
  const std::size_t first_set = pack.sets.size();
  Attribution attribution(recording.log.trace(), start, recording.log.places(), files,
                          recording.sources, pack);
  const std::vector<Bundle> bundles = std::move(bundler).Finish(attribution.Inseparable());
  std::vector<std::vector<std::size_t>> runs(bundles.size());
  std::ranges::transform(bundles, runs.begin(), &Bundle::runs);
  std::vector<Dependencies> all = attribution.Collect(runs);

  std::set<Id> forbidding;
  for (Id id = first_set; id < pack.sets.size(); ++id) {
    const auto forbids = [&](Id input) { return pack.inputs[input].kind == InputKind::kNever; };
    if (forbidding.contains(pack.sets[id].parent) ||
        std::ranges::any_of(pack.sets[id].inputs, forbids))
      forbidding.insert(id);
  }
  std::map<const ListingReuse*, Id> facts;
  for (const ListingReuse* listing : listings) {
    InputSet set;
    for (const auto& [name, value] : listing->facts)
      set.inputs.push_back(pack.Add({.kind = InputKind::kFact, .name = name, .value = value}));
    facts[listing] = pack.Add(std::move(set));
  }
  for (std::size_t index = 0; const Bundle& bundle : bundles) {
    Dependencies& own = all[index++];
    Entry entry{.listing = bundle.listing->key,
                .facts = facts.at(bundle.listing),
                .sets = std::move(own.sets),
                .run_id = recording.run_id,
                .made = recording.now};
    for (const Group* group : bundle.groups) entry.groups.push_back(group->key);
    if (std::ranges::none_of(entry.sets, [&](Id set) { return forbidding.contains(set); })) {
      if (Result<std::string> body = BodyOf(recording, bundle, own.outputs)) {
        entry.body = std::move(*body);
      } else {
        Forbid(entry, body.error().message, pack);
      }
    }
    const auto now = static_cast<Id>(recording.log.trace().events.size());
    for (const Id path : own.leftovers)
      recording.leftovers.emplace(path, Leftover{.entry = pack.entries.size(), .since = now});
    pack.entries.push_back(std::move(entry));
  }
}

void ForbidWhatLaterStepsNeed(const trace::TraceLog& log, const Leftovers& leftovers, Pack& pack) {
  const Trace& trace = log.trace();
  for (Id at = 0; at < trace.events.size() && !leftovers.empty(); ++at) {
    if (trace.events[at].kind > EventKind::kExamine) continue;
    const Reading& reading = trace.readings[trace.events[at].subject];
    if (!reading.is_file) continue;
    for (auto [left, end] = leftovers.equal_range(reading.path); left != end; ++left) {
      Entry& entry = pack.entries[left->second.entry];
      if (at < left->second.since || entry.body.empty() || reading.write == kNone ||
          trace.writes[reading.write].event >= left->second.since)
        continue;
      const std::string name = log.places().NameOf(trace.paths[reading.path].path);
      Forbid(entry, Format("leaves {} for a later step, outside the source tree", Shown(name)),
             pack);
    }
  }
}

}  // namespace assay::reuse
