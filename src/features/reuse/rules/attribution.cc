#include "features/reuse/rules/attribution.h"

#include <algorithm>

namespace assay::reuse {
namespace {

constexpr Id kOrphans = 0;

}  // namespace

Attribution::Attribution(const Trace& trace, const StartRun& start, const Places& places,
                         FileFacts& files, std::map<std::string, std::string>& sources, Pack& pack)
    : trace_(trace),
      start_(start),
      places_(places),
      files_(files),
      sources_(sources),
      pack_(pack),
      processes_(trace.processes.size()),
      scopes_(1) {
  PlaceProcesses();
  Replay();
  for (std::size_t unit = 0; unit < start.units.size(); ++unit) {
    for (const Id scope : scopes_of_units_.emplace_back(ScopesOf(start.units[unit])))
      scopes_[scope].units.push_back(unit);
  }
  for (Id scope = 0; scope < scopes_.size(); ++scope) FindOutputs(scope);
}

void Attribution::PlaceProcesses() {
  scopes_[kOrphans].listed_at = start_.first_listed();
  for (Id id = 0; id < processes_.size(); ++id) {
    const TracedProcess& process = trace_.processes[id];
    Place& place = processes_[id];
    if (process.parent == kNone) {
      if (!process.launched) place.scope = kOrphans;
    } else if (!roots_.IsEarlierStep(process)) {
      place.root = processes_[process.parent].root;
      place.scope = processes_[process.parent].scope;
    }
    const Roots::Root* root = roots_.Of(id);
    if (root == nullptr) continue;
    // A worker that another process started for the main one still gets its work from that.
    const Id outer = place.root == kNone && id != roots_.main() ? main_ : place.scope;
    const bool has_outer = !root->standalone && outer != kOrphans;
    scopes_.push_back({.outer = has_outer ? outer : kNone,
                       .group = root->groups.size() == 1 ? *root->groups.begin() : kNone,
                       .listed_at = root->listed_at});
    place = {.root = id, .scope = static_cast<Id>(scopes_.size() - 1)};
    if (id == roots_.main()) main_ = place.scope;
  }
}

void Attribution::Replay() {
  std::map<std::pair<Id, Id>, Id> overlooked;  // Until when, by process and path.
  for (Id at = 0; const Event& event : trace_.events) {
    if (event.kind == EventKind::kWaive) processes_[event.process].waived.insert(event.subject);
    if (event.kind == EventKind::kOverlook) overlooked[{event.process, event.subject}] = at;
    ++at;
  }
  const auto is_left_out = [&](const Event& event, Id at) {
    if (event.kind != EventKind::kExamine)
      return event.kind == EventKind::kWaive || event.kind == EventKind::kOverlook;
    const auto until = overlooked.find({event.process, trace_.readings[event.subject].path});
    return until != overlooked.end() && at < until->second;
  };
  for (Id at = 0; at < trace_.events.size(); ++at) {
    const Event& event = trace_.events[at];
    if (processes_[event.process].scope == kNone || is_left_out(event, at)) continue;
    acting_root_ = processes_[event.process].root;
    if (event.kind >= EventKind::kRecord) {
      UseRecord(at, event);
    } else if (event.kind >= EventKind::kUnit) {
      Mark(event);
    } else {
      Count(at, event);
    }
  }
  acting_root_ = kNone;
}

void Attribution::Count(Id at, const Event& event) {
  const bool always_counts = event.kind > EventKind::kExamine && event.kind != EventKind::kWrite &&
                             event.kind != EventKind::kOpaque;
  std::vector<Id> scopes = ScopesOf(event);
  Keep(event, scopes);
  if (!always_counts && IsIgnoring(event.process)) return;
  for (const Id scope : scopes) {
    if (event.kind <= EventKind::kSource) {
      Read(scope, at, event);
    } else if (event.kind == EventKind::kConnect) {
      Connect(scope, at, trace_.connections[event.subject]);
    } else if (event.kind != EventKind::kWrite) {
      const auto [input, is_new] = named_.try_emplace(event.subject);
      if (is_new) input->second = Intern(trace_.inputs[event.subject]);
      if (!IsAwaitedPort(scope, at, trace_.inputs[event.subject])) Depend(scope, at, input->second);
    } else if (const Write& write = trace_.writes[event.subject]; !write.muted) {
      writers_.emplace(event.subject, scope);
      if (at >= scopes_[scope].listed_at) scopes_[scope].written.insert(write.path);
    }
  }
}

void Attribution::UseRecord(Id at, const Event& event) {
  if (acting_root_ == kNone) return;
  Place& root = processes_[acting_root_];
  if (event.kind == EventKind::kRecord) {
    root.open_records.insert(event.subject);
  } else if (event.kind == EventKind::kRecorded) {
    root.open_records.erase(event.subject);
  } else if (const auto record = root.records.find(event.subject); record != root.records.end()) {
    for (const Id scope : ScopesOf(event)) {
      for (const Id input : record->second) Depend(scope, at, input);
    }
  }
}

void Attribution::Mark(const Event& event) {
  Place& place = processes_[event.process];
  if (event.kind == EventKind::kIgnore || event.kind == EventKind::kHeed) {
    place.ignoring = event.kind == EventKind::kIgnore;
    return;
  }
  if (event.kind == EventKind::kTogether) {
    scopes_[place.scope].together = true;
    return;
  }
  if (event.kind == EventKind::kKeep || event.kind == EventKind::kUnkeep) {
    place.keeper = event.kind == EventKind::kKeep ? std::optional(event.thread) : std::nullopt;
    return;
  }
  if (const auto ended = place.open_units.extract(event.thread))
    scopes_[ended.mapped()].open = false;
  if (event.kind != EventKind::kUnit || place.root != event.process) return;
  scopes_.push_back(
      {.outer = place.scope, .listed_at = scopes_[place.scope].listed_at, .isolated = true});
  place.open_units[event.thread] = scopes_.size() - 1;
  marked_[trace_.marks[event.subject]].push_back(scopes_.size() - 1);
}

bool Attribution::IsIgnoring(Id process) const {
  for (; process != kNone; process = trace_.processes[process].parent) {
    const Place& place = processes_[process];
    if (place.ignoring) return *place.ignoring;
    if (place.root == process) break;
  }
  return false;
}

std::vector<Id> Attribution::ScopesOf(const Event& event) {
  Place& place = processes_[event.process];
  if (place.root == kNone) return {place.scope};
  // A child belongs to the units that were open at its start. Once those have ended it serves the
  // root, as a compiler that one unit has started may.
  if (!std::exchange(place.started, true) && place.root != event.process) {
    Id parent = trace_.processes[event.process].parent;
    while (parent != place.root && !processes_[parent].started)
      parent = trace_.processes[parent].parent;
    place.open_units = processes_[parent].open_units;
  }
  if (const auto own = place.open_units.find(event.thread); own != place.open_units.end())
    return {own->second};
  std::vector<Id> scopes;
  scopes.reserve(place.open_units.size() + 1);
  for (const auto& [thread, scope] : place.open_units)
    scopes.push_back(scopes_[scope].open ? scope : place.scope);
  if (scopes.empty()) scopes.push_back(place.scope);
  return scopes;
}

void Attribution::Keep(const Event& event, std::vector<Id>& scopes) const {
  const Place& place = processes_[event.process];
  if (place.root == kNone || !processes_[place.root].keeper) return;
  const bool is_keeper = processes_[place.root].keeper == event.thread;
  const bool has_unit = place.root == event.process && place.open_units.contains(event.thread);
  if (has_unit && !is_keeper) return;
  if (event.kind == EventKind::kExamine &&
      place.waived.contains(trace_.readings[event.subject].path)) {
    scopes.clear();
  } else if (is_keeper && !has_unit) {
    scopes = {place.scope};
  } else if (event.kind != EventKind::kWrite && event.kind != EventKind::kConnect) {
    scopes.push_back(place.scope);
  }
}

bool Attribution::IsAwaitedPort(Id scope, Id at, const Input& input) const {
  if (input.kind != InputKind::kFreePort) return false;
  const std::string port = ":" + input.name;
  for (; at < std::min<std::size_t>(scopes_[scope].listed_at, trace_.events.size()); ++at) {
    const Event& event = trace_.events[at];
    if (event.kind == EventKind::kConnect &&
        trace_.connections[event.subject].address.ends_with(port))
      return true;
  }
  return false;
}

bool Attribution::IsWithin(Id scope, Id outer) const {
  while (scope != kNone && scope != outer) scope = scopes_[scope].outer;
  return scope != kNone;
}

bool Attribution::AreOfOneGroup(Id scope, Id other) const {
  return other != kNone && scopes_[scope].group != kNone &&
         scopes_[scope].group == scopes_[other].group;
}

bool Attribution::IsOwnWork(Id scope, Id write) {
  for (; write != kNone; write = trace_.writes[write].earlier) {
    const auto writer = writers_.find(write);
    if (writer == writers_.end()) return false;
    if (writer->second != kOrphans && !IsWithin(scope, writer->second) &&
        !IsWithin(writer->second, scope) && !AreOfOneGroup(scope, writer->second)) {
      if (trace_.writes[write].event >= scopes_[writer->second].listed_at) {
        Depend(writer->second, 0,
               Never("writes", trace_.writes[write].path, ", which another test uses"));
      }
      return false;
    }
  }
  return true;
}

void Attribution::Read(Id scope, Id at, const Event& event) {
  const Reading& reading = trace_.readings[event.subject];
  if (files_.IsCache(reading.path)) return;
  const bool is_written =
      reading.write != kNone && !(reading.is_file && files_.IsUntouched(reading.path));
  if (is_written) {
    const bool is_temporary = trace_.paths[reading.path].area == Area::kTemporary;
    // What was there at the listing can be checked at the next one, like any other input.
    if (trace_.writes[reading.write].event < scopes_[scope].listed_at) {
      if (is_temporary && IsOwnWork(scope, reading.write)) return;
    } else {
      if ((is_temporary && !reading.is_file) || IsOwnWork(scope, reading.write)) return;
      Depend(scope, at, Never("uses", reading.path, ", which was changed while tests ran"));
      return;
    }
  }
  const auto [settled, is_new] = settled_.try_emplace(event.subject);
  if (is_new) settled->second = Intern(files_.Settle(event.subject));
  const Input& input = pack_.inputs[settled->second];
  if (event.kind != EventKind::kSource || input.kind != InputKind::kContent || !reading.is_file) {
    Depend(scope, at, settled->second);
    return;
  }
  // A source has one value in a snapshot, so a second one counts by its content.
  const bool is_same = sources_.emplace(input.name, input.value).first->second == input.value;
  Depend(scope, at,
         is_same ? Intern({.kind = InputKind::kSource, .name = input.name}) : settled->second);
}

void Attribution::Connect(Id scope, Id at, const Connection& connection) {
  const Place& listener = processes_[connection.listener];
  const Id root = scopes_[scope].isolated ? scopes_[scope].outer : scope;
  const auto is_of_other_unit = [&](const auto& open) { return open.second != scope; };
  const bool is_others = listener.root != connection.listener && !listener.open_units.empty() &&
                         std::ranges::all_of(listener.open_units, is_of_other_unit);
  if ((listener.scope == root && !is_others) || AreOfOneGroup(scope, listener.scope)) return;
  Depend(scope, at,
         Intern({.kind = InputKind::kNever,
                 .name = Format("reaches {}, outside its own processes", connection.address)}));
}

std::vector<Id> Attribution::ScopesOf(const UnitRun& run) {
  if (const auto marked = marked_.find(run.unit); marked != marked_.end()) return marked->second;
  std::vector<Id> own;
  own.reserve(run.pids.size());
  for (const int pid : run.pids) {
    const Id process = roots_.Find(pid, run.done_at);
    own.push_back(process == kNone ? kNone : processes_[process].scope);
  }
  if (own.empty() || std::ranges::count(own, kNone) > 0) {
    scopes_.emplace_back();
    const auto untraced = static_cast<Id>(scopes_.size() - 1);
    Depend(untraced, 0,
           Intern({.kind = InputKind::kNever, .name = "ran in a process that was not traced"}));
    return {untraced};
  }
  // Any process below the one that reported on it may have run it.
  for (const Id reporter : run.named ? std::vector<Id>() : own) {
    for (Id scope = reporter + 1; scope < scopes_.size(); ++scope) {
      if (IsWithin(scope, reporter)) own.push_back(scope);
    }
  }
  return own;
}

void Attribution::FindOutputs(Id scope) {
  if (scopes_[scope].units.empty()) return;
  for (const Id id : scopes_[scope].written) {
    const TracedPath& path = trace_.paths[id];
    if (files_.IsCache(id) || files_.IsScratch(id) || files_.IsUnchanged(id)) continue;
    if (path.area == Area::kTemporary) {
      scopes_[scope].leftovers.push_back(id);
    } else if (path.area != Area::kTree) {
      Depend(scope, 0, Never("changes", id, ", outside the source tree"));
    } else if (!IsOwnWork(scope, path.last_write)) {
      Depend(scope, 0, Never("changes", id, ", which is not its own"));
    } else {
      scopes_[scope].outputs.push_back(id);
    }
  }
}

// An input at the time 0 counts for every unit of the scope.
void Attribution::Depend(Id scope, Id at, Id input) {
  if (acting_root_ != kNone) {
    Place& root = processes_[acting_root_];
    for (const Id record : root.open_records) root.records[record].insert(input);
  }
  auto& inputs = scopes_[scope].inputs;
  if (!scopes_[scope].known.insert(input).second) return;
  inputs.emplace(at == 0 ? inputs.begin() : inputs.end(), at, input);
}

Id Attribution::Intern(Input input) {
  const auto [known, is_new] = interned_.try_emplace(Format(
      "{} {} {}{}", static_cast<int>(input.kind), input.name.size(), input.name, input.value));
  if (is_new) known->second = pack_.Add(std::move(input));
  return known->second;
}

Id Attribution::Never(std::string_view before, Id path, std::string_view after) {
  const std::string name = places_.NameOf(trace_.paths[path].path);
  return Intern({.kind = InputKind::kNever, .name = Format("{} {}{}", before, Shown(name), after)});
}

std::vector<std::vector<std::size_t>> Attribution::Inseparable() const {
  std::vector<std::vector<std::size_t>> groups;
  for (const Scope& scope : scopes_) {
    if (!scope.outputs.empty()) groups.push_back(scope.units);
  }
  return groups;
}

// Returns how many of each scope's inputs a bundle depends on.
std::map<Id, std::size_t> Attribution::CutsOf(std::span<const std::size_t> bundle) const {
  std::map<Id, Id> until = {{kOrphans, kNone}};
  for (const std::size_t unit : bundle) {
    const Id done_at = start_.units[unit].done_at;
    for (const Id own : scopes_of_units_[unit]) {
      // What a process does after its last unit, such as a teardown, can fail too.
      const bool is_last = scopes_[own].together || scopes_[own].units.back() == unit;
      for (Id scope = own; scope != kNone; scope = scopes_[scope].outer)
        until[scope] = std::max(until[scope], scope == own && is_last ? kNone : done_at);
    }
  }
  std::map<Id, std::size_t> cuts;
  for (const auto& [scope, time] : until) {
    const auto& inputs = scopes_[scope].inputs;
    const auto end = std::ranges::upper_bound(inputs, time, {}, &std::pair<Id, Id>::first);
    if (end != inputs.begin()) cuts[scope] = end - inputs.begin();
  }
  return cuts;
}

std::vector<Dependencies> Attribution::Collect(std::span<const std::vector<std::size_t>> bundles) {
  std::vector<std::map<Id, std::size_t>> cuts;
  cuts.reserve(bundles.size());
  for (const std::vector<std::size_t>& bundle : bundles) {
    for (const auto& [scope, count] : cuts.emplace_back(CutsOf(bundle)))
      scopes_[scope].sets.emplace(count, kNone);
  }
  for (Scope& scope : scopes_) {
    InputSet next;
    for (std::size_t taken = 0; auto& [count, set] : scope.sets) {
      for (; taken < count; ++taken) next.inputs.push_back(scope.inputs[taken].second);
      set = pack_.Add(std::move(next));
      next = {.parent = set};
    }
  }
  std::vector<Dependencies> all(bundles.size());
  for (std::size_t bundle = 0; bundle < bundles.size(); ++bundle) {
    // The innermost scope comes first, since its inputs best explain why a unit runs.
    for (auto cut = cuts[bundle].rbegin(); cut != cuts[bundle].rend(); ++cut)
      all[bundle].sets.push_back(scopes_[cut->first].sets.at(cut->second));
    std::set<Id> own;
    for (const std::size_t unit : bundles[bundle])
      own.insert(scopes_of_units_[unit].begin(), scopes_of_units_[unit].end());
    for (const Id scope : own) {
      std::ranges::copy(scopes_[scope].outputs, std::back_inserter(all[bundle].outputs));
      std::ranges::copy(scopes_[scope].leftovers, std::back_inserter(all[bundle].leftovers));
    }
  }
  return all;
}

}  // namespace assay::reuse
