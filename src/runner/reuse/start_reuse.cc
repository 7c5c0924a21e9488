#include "runner/reuse/start_reuse.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "features/reuse/rules/jars.h"
#include "features/reuse/rules/pack_format.h"
#include "runner/reuse/outputs.h"

namespace assay::reuse {
namespace {

constexpr std::size_t kMaxSourceBytes = 8U << 20U;
// An entry this young is audited only as part of a whole share, so that a second run of a small
// suite reuses everything.
constexpr Duration kYoungEntry = std::chrono::hours(1);

bool FitsItsUnits(const ReusedEntry& reused) {
  const std::size_t units = reused.units.size();
  return std::ranges::all_of(reused.body.results,
                             [=](const Observation& result) { return result.unit < units; }) &&
         std::ranges::all_of(reused.body.natives, [=](const StoredNative& native) {
           return native.unit == kNone || native.unit < units;
         });
}

}  // namespace

void ReportResults(const Attempt& attempt, ReusedEntry& reused,
                   std::span<const UnitIndex> plan_index) {
  std::set<UnitIndex> empty(reused.units.begin(), reused.units.end());
  for (Observation& result : reused.body.results) {
    empty.erase(result.unit);
    result.unit = plan_index[result.unit];
    attempt.reporter.Observe(std::move(result));
  }
  for (const UnitIndex unit : empty)
    attempt.uplink.Add([&](Report& report) { report.empty.push_back(plan_index[unit]); });
}

StartReuse::StartReuse(ReuseSession& session, Options options)
    : session_(session),
      site_{.main_pid = options.main_pid,
            .caches = CachePaths(options.caches, session.places()),
            .folder = std::filesystem::current_path()},
      facts_(session.facts()) {
  const Places& places = session.places();
  const Suite& suite = session.attempt().claim.suite;
  site_.scratch = {suite.scratch.begin(), suite.scratch.end()};
  for (const std::string& glob : options.ignored) site_.scratch.emplace_back(glob);
  const Execution& execution = options.execution;
  AddVariables(execution.variables, CurrentEnvironment(), suite.reuse.ignored_variables, places,
               facts_);
  facts_["the command line"] = FactDigest(places.Portable(ShellJoin(execution.arguments)));
  facts_["the program that the command starts"] = FactDigest(places.Portable(execution.program));
  facts_["the command's folder"] = FactDigest(places.Portable(execution.folder));
}

Decider StartReuse::NewDecider(const std::string& key) {
  return {session_.pack(), key, [this](const Input& input) {
            // A source keeps one value throughout, so that a snapshot holds what was compared.
            if (input.kind == InputKind::kSource) {
              const auto [seen, is_new] = sources_.try_emplace(input.name);
              if (is_new) seen->second = session_.values().Present(input, site_.caches);
              return seen->second == input.value;
            }
            const std::string present = session_.values().Present(input, site_.caches);
            return input.kind == InputKind::kFreePort ? !present.empty() : present == input.value;
          }};
}

std::vector<std::vector<StartReuse::ChangedSource>> StartReuse::Compare(
    const std::string& key, std::span<const std::string> common_paths) {
  comparisons_.erase(key);
  Comparison& comparison = comparisons_.emplace(key, Comparison{NewDecider(key), {}}).first->second;
  std::set<std::string> common;
  for (const std::string& path : common_paths) {
    const Input source{.kind = InputKind::kSource, .name = session_.places().NameOf(path)};
    if (const auto [seen, is_new] = sources_.try_emplace(source.name); is_new)
      seen->second = session_.values().Present(source, site_.caches);
    common.insert(source.name);
  }
  common_sources_.insert(common.begin(), common.end());
  comparison.decider.SetCommonSources(std::move(common));
  std::vector<std::vector<ChangedSource>> all;
  for (EarlierState& state : comparison.decider.StatesToCompare()) {
    std::vector<ChangedSource> changed;
    for (const Input& source : state.changed) {
      const Result<std::string> text = Decompress(session_.pack().texts.at(source.value));
      const Path old = session_.attempt().site.NewFile("old");
      if (text && WriteFile(old, *text))
        changed.push_back({.path = session_.places().PathsOf(source.name).back(), .old = old});
    }
    if (changed.size() < state.changed.size()) continue;
    for (const std::string& name : state.added)
      changed.push_back({.path = session_.places().PathsOf(name).back()});
    sources_changed_ |= !state.added.empty();
    all.push_back(std::move(changed));
    comparison.states.push_back(std::move(state));
  }
  return all;
}

bool StartReuse::Recalls(const std::string& key, const Facts& texts) const {
  const Pack& pack = session_.pack();
  std::vector<Input> wanted;
  for (const auto& [name, text] : texts) {
    wanted.push_back({.kind = InputKind::kFact,
                      .name = name,
                      .value = FactDigest(session_.places().Portable(text))});
  }
  return std::ranges::any_of(pack.entries, [&](const Entry& entry) {
    return entry.listing == key && std::ranges::all_of(wanted, [&](const Input& fact) {
             return std::ranges::any_of(pack.sets[entry.facts].inputs,
                                        [&](Id id) { return pack.inputs[id] == fact; });
           });
  });
}

Result<Facts> StartReuse::FactsOf(ListingOptions& options) {
  Facts facts = facts_;
  for (const auto& [name, text] : options.facts)
    facts[name] = FactDigest(session_.places().Portable(text));
  for (const auto& [name, path] : options.programs) {
    const trace::FileState state = trace::FileState::Of(path);
    if (!state.is_file()) return Invalid("{} is not there", name);
    facts[name] = ASSAY_TRY(session_.values().DigestOf(path, state));
  }
  return facts;
}

ListingReuse* StartReuse::Decide(Listing& listing, const ListingRun& run, ListingOptions options) {
  const Attempt& attempt = session_.attempt();
  const std::string key = Format("{} {}", listing.framework, listing.key);
  auto comparison = comparisons_.extract(key);
  Result<Facts> facts = options.never.empty() ? FactsOf(options) : Invalid("{}", options.never);
  if (!facts) {
    attempt.reporter.Note(
        Format("{} results are not reused, since {}", listing.framework, facts.error().message));
    return nullptr;
  }
  const bool whole = options.whole || listing.ordered;
  // An entry needs all of its units on one runner.
  for (Unit& unit : listing.units) {
    if (options.whole && !attempt.claim.sole) unit.affinity_keys.emplace_back("assay:whole");
  }
  listing.splits_files &= attempt.claim.sole;

  ListingReuse& own =
      listings_.emplace_back(ListingReuse{.run = run,
                                          .key = key,
                                          .facts = std::move(*facts),
                                          .groups = GroupsOf(listing, whole, options.definitions)});
  own.units.resize(listing.units.size());
  for (const auto& [name, path] : options.programs) own.programs.push_back(path);
  Decider decider = comparison ? std::move(comparison.mapped().decider) : NewDecider(key);
  if (comparison && comparison.mapped().states.size() == options.reached.size()) {
    for (std::size_t index = 0; const EarlierState& state : comparison.mapped().states)
      decider.Learn(state.snapshot, std::move(options.reached[index++]));
  }
  own.decisions = decider.Decide(own.groups, own.facts);
  ChooseAudits(own.decisions, session_.pack(), attempt.claim.suite.reuse.audit_percent / 100,
               session_.began() - kYoungEntry,
               std::hash<std::string>()(attempt.claim.run_id + key));
  Unpack(own);
  Explain(own, decider);
  for (std::size_t place = 0; const Decision& decision : own.decisions) {
    const std::string why = decision.reason == RunReason::kReused && decision.entry
                                ? session_.pack().entries[*decision.entry].run_id
                                : ToValidUtf8(attempt.reporter.mask().Apply(decision.why));
    for (const UnitIndex unit : own.groups[place++].units) {
      listing.units[unit].reason = decision.reason;
      listing.units[unit].why = why;
    }
  }
  return &own;
}

// Decodes the entries that are to be reused. The groups of one that is damaged run instead.
void StartReuse::Unpack(ListingReuse& own) {
  std::map<std::size_t, std::map<std::string_view, std::size_t>> places;  // By entry and digest.
  for (std::size_t place = 0; const Decision& decision : own.decisions) {
    if (decision.entry && decision.reason == RunReason::kReused)
      places[*decision.entry][own.groups[place].key.digest] = place;
    ++place;
  }
  for (const auto& [index, groups] : places) {
    const Entry& entry = session_.pack().entries[index];
    ReusedEntry reused{.entry = index};
    for (const GroupKey& key : entry.groups)
      std::ranges::copy(own.groups[groups.at(key.digest)].units, std::back_inserter(reused.units));
    Result<EntryBody> body = DecodeBody(entry.body);
    if (body) reused.body = std::move(*body);
    if (!body || !FitsItsUnits(reused)) {
      for (const auto& [digest, place] : groups)
        own.decisions[place] = {.why = "its earlier results are damaged"};
      continue;
    }
    for (Observation& result : reused.body.results) {
      result.unit = reused.units[result.unit];
      result.reused = true;
    }
    for (StoredNative& native : reused.body.natives) {
      if (native.unit != kNone) native.unit = reused.units[native.unit];
    }
    own.reused.push_back(std::move(reused));
  }
}

void StartReuse::Explain(const ListingReuse& own, Decider& decider) const {
  if (!session_.debugging()) return;
  const std::vector<Entry>& entries = session_.pack().entries;
  for (std::size_t place = 0; const Group& group : own.groups) {
    const Decision& decision = own.decisions[place++];
    session_.Debug(
        Format("{} | {}: {} {}", own.key, group.key.file, Name(decision.reason), decision.why));
    const auto newest = std::ranges::find_if(entries, [&](const Entry& entry) {
      return entry.listing == own.key &&
             std::ranges::count(entry.groups, group.key.file, &GroupKey::file) > 0;
    });
    if (decision.entry || newest == entries.end()) continue;
    for (const std::string& difference : decider.Differences(*newest, own.facts))
      session_.Debug("    " + difference);
  }
}

Result<> StartReuse::Accept(const ListingReuse& listing) {
  Rebase(listing);
  for (const ReusedEntry& reused : listing.reused)
    ASSAY_TRY(RestoreOutputs(session_.places().tree, reused.body.outputs));
  return {};
}

// From now on the reused entries count as made with the present sources. So the next comparison is
// of the next change alone.
void StartReuse::Rebase(const ListingReuse& own) {
  const Pack& pack = session_.pack();
  std::set<Id> snapshots;
  for (const ReusedEntry& reused : own.reused) {
    rebased_.push_back(reused.entry);
    snapshots.insert(pack.entries[reused.entry].snapshot);
  }
  for (const Id snapshot : snapshots) {
    for (const Id id : pack.sets[snapshot].inputs) {
      const Input& source = pack.inputs[id];
      sources_changed_ |= sources_.at(source.name) != source.value;
    }
  }
}

void StartReuse::Record() {
  const Attempt& attempt = session_.attempt();
  std::vector<const ListingReuse*> listings;
  listings.reserve(listings_.size());
  for (const ListingReuse& listing : listings_) listings.push_back(&listing);
  Pack& made = session_.made();
  const std::size_t first_entry = made.entries.size();
  session_.tracer().WithLog([&](const trace::TraceLog& log) {
    if (log.overflowed()) {
      attempt.reporter.Note(
          "results are not stored for reuse, since the trace grew past its limit");
      return;
    }
    RecordEntries({.run_id = attempt.claim.run_id,
                   .now = session_.began(),
                   .log = log,
                   .site = site_,
                   .mask = attempt.reporter.mask(),
                   .values = session_.values(),
                   .sources = sources_,
                   .leftovers = session_.leftovers()},
                  listings, made);
  });
  if (made.entries.size() > first_entry || sources_changed_) KeepSnapshot(first_entry);
  for (const ListingReuse& listing : listings_) {
    for (std::size_t place = 0; const Decision& decision : listing.decisions) {
      const auto has_failed = [&](UnitIndex unit) { return listing.units[unit].failed; };
      if (std::ranges::any_of(listing.groups[place++].units, has_failed) && decision.entry)
        session_.Revoke(*decision.entry);
    }
  }
  session_.DebugEntries(first_entry);
}

void StartReuse::KeepSnapshot(std::size_t first_entry) {
  const Attempt& attempt = session_.attempt();
  Pack& made = session_.made();
  std::vector<std::size_t> fresh(made.entries.size() - first_entry);
  std::iota(fresh.begin(), fresh.end(), first_entry);
  std::set<std::string> used = SourcesOf(made, fresh);
  used.merge(SourcesOf(session_.pack(), rebased_));
  used.insert(common_sources_.begin(), common_sources_.end());
  InputSet snapshot;
  for (const std::string& name : used) {
    const std::string& value = sources_[name];
    const Input source{.kind = InputKind::kSource, .name = name, .value = value};
    snapshot.inputs.push_back(made.Add(source));
    if (session_.pack().texts.contains(value) || made.texts.contains(value)) continue;
    const std::string text =
        ReadFile(session_.places().PathsOf(name).back(), kMaxSourceBytes).value_or("");
    const std::string digest = FactDigest(IsBuiltJar(name) ? WithoutEntryTimes(text) : text);
    if (value.ends_with(digest) && attempt.reporter.mask().Apply(text) == text)
      made.texts[value] = Compress(text);
  }
  const Id set = made.Add(std::move(snapshot));
  for (Entry& entry : std::span(made.entries).subspan(first_entry)) entry.snapshot = set;
  for (const std::size_t entry : std::exchange(rebased_, {})) session_.Rebase(entry, set);
}

void StartReuse::Judge(const ListingReuse& listing, std::span<const UnitIndex> failures) {
  const std::set<UnitIndex> failed(failures.begin(), failures.end());
  for (std::size_t place = 0; const Decision& decision : listing.decisions) {
    const Group& group = listing.groups[place++];
    const auto has_failed = [&](UnitIndex unit) { return failed.contains(unit); };
    if (decision.entry && decision.reason == RunReason::kAudit &&
        std::ranges::any_of(group.units, has_failed))
      session_.Suspend(*decision.entry, group.key.file.empty() ? listing.key : group.key.file);
  }
}

}  // namespace assay::reuse
