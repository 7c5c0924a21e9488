#include "runner/trace/trace_log.h"

#include <filesystem>

#include "base/text.h"

namespace assay::trace {

using reuse::Area;
using reuse::EventKind;
using reuse::InputKind;

Id TraceLog::Intern(std::string_view path) {
  if (const auto known = paths_.find(path); known != paths_.end()) return known->second;
  const Id parent =
      path == "/" ? kNone : Intern(path.substr(0, std::max<std::size_t>(path.rfind('/'), 1)));
  nodes_.push_back({.parent = parent});
  trace_.paths.push_back({.path = std::string(path), .area = places_.AreaOf(path)});
  return paths_.emplace(path, nodes_.size() - 1).first->second;
}

Id TraceLog::Resolve(const Caller& caller, std::string_view path) {
  if (!path.contains("/.") && !path.contains("//") && !path.ends_with('/')) return Intern(path);
  std::string plain;
  for (const std::string_view name : Split(path, '/')) {
    if (name.empty() || name == ".") continue;
    if (name != "..") {
      plain.append("/").append(name);
    } else if (!plain.empty()) {
      const Id folder = Intern(plain);
      const auto [real, is_new] = real_folders_.try_emplace(folder);
      if (is_new || has_made_links_) real->second = Lead(caller, folder, true);
      if (!caller.muted) ReadNode(caller, folder, InputKind::kPresence);
      plain = trace_.paths[real->second].path;
      plain.erase(plain.rfind('/'));
    }
  }
  return Intern(plain.empty() ? "/" : plain);
}

// Returns where the links in a path lead. The last name is followed only if `to_the_end`.
Id TraceLog::Lead(const Caller& caller, Id path, bool to_the_end) {
  const std::filesystem::path spelt = trace_.paths[path].path;
  std::error_code error;
  const std::filesystem::path real =
      to_the_end ? weakly_canonical(spelt, error)
                 : weakly_canonical(spelt.parent_path(), error) / spelt.filename();
  if (error || real == spelt || spelt.native().starts_with("/proc/self")) return path;
  for (Id above = nodes_[path].parent; above != kNone && !caller.muted;
       above = nodes_[above].parent)
    ReadNode(caller, above, InputKind::kPresence);
  return Intern(real.native());
}

Id TraceLog::WriteBehind(Id path) const {
  Id last = trace_.paths[path].last_write;
  for (Id above = nodes_[path].parent; above != kNone; above = nodes_[above].parent) {
    const Id made = nodes_[above].made_as_folder;
    if (made != kNone && (last == kNone || made > last)) last = made;
  }
  return last;
}

void TraceLog::Read(const Caller& caller, std::string_view path, InputKind aspect, EventKind kind) {
  const Id node = Resolve(caller, path);
  ReadNode(caller, node, aspect, kind);
  // A link that a test has made may lead to a file that it has not, and so may the runner's link to
  // one of the suite's own adapters.
  const bool may_be_linked = trace_.paths[node].area == Area::kUnseen
                                 ? path.contains("/adapter-")
                                 : has_made_links_ && WriteBehind(node) != kNone;
  if (const Id real = may_be_linked ? Lead(caller, node, true) : node; real != node)
    ReadNode(caller, real, aspect, kind);
}

void TraceLog::ReadNode(const Caller& caller, Id path, InputKind aspect, EventKind kind) {
  if (trace_.paths[path].area == Area::kUnseen) return;
  const Id write = WriteBehind(path);
  Id& reading = nodes_[path].readings.at(std::to_underlying(aspect));
  if (reading == kNone || trace_.readings[reading].write != write) {
    if (reading != kNone) sights_[reading].superseded = true;
    reading = trace_.readings.size();
    Sight& sight = sights_.emplace_back(Sight{.state = FileState::Of(trace_.paths[path].path)});
    if (aspect == InputKind::kListing) sight.names = NamesIn(trace_.paths[path].path);
    trace_.readings.push_back(
        {.path = path, .aspect = aspect, .write = write, .is_file = sight.state.is_file()});
    logged_.emplace_back();
  }
  const Logged now{.thread = caller.thread, .mark = last_mark_, .kind = kind};
  if (std::exchange(logged_[reading], now) != now) Add(caller, kind, reading);
}

void TraceLog::ProbeUnlessTemporary(const Caller& caller, std::string_view path) {
  const Id node = Resolve(caller, path);
  if (!caller.muted && trace_.paths[node].area != Area::kTemporary)
    ReadNode(caller, node, InputKind::kPresence);
}

void TraceLog::Write(const Caller& caller, std::string_view path, Change change) {
  Id node = Resolve(caller, path);
  if (has_made_links_ && WriteBehind(node) != kNone)
    node = Lead(caller, node, change == Change::kReplace || change == Change::kModify);
  WriteNode(caller, node, change);
}

void TraceLog::WriteNode(const Caller& caller, Id path, Change change) {
  if (trace_.paths[path].area == Area::kUnseen) return;
  const FileState state = FileState::Of(trace_.paths[path].path);
  const bool makes = change == Change::kMake || change == Change::kMakeLink;
  // Such a call fails, or changes nothing that counts.
  if (change == Change::kRemove ? !state.exists() : state.is_folder() || (makes && state.exists()))
    return;
  const Id parent = nodes_[path].parent;
  if (!caller.muted) ReadNode(caller, parent, InputKind::kPresence);
  if (!state.exists() && !FileState::Of(trace_.paths[parent].path).is_folder()) return;

  Id earlier = kNone;
  if (change == Change::kModify && state.exists()) {
    earlier = WriteBehind(path);
    if (earlier == kNone) earlier = reuse::kOlderFile;
    // One process's many appends count as one.
    const bool is_repeat = earlier < trace_.writes.size() && trace_.writes[earlier].path == path &&
                           trace_.writes[earlier].event < trace_.events.size() &&
                           trace_.events[trace_.writes[earlier].event].process == caller.process &&
                           trace_.writes[earlier].event >= last_mark_;
    if (is_repeat) earlier = trace_.writes[earlier].earlier;
  }
  if (!nodes_[path].before) nodes_[path].before = state;
  const Id write = trace_.writes.size();
  trace_.paths[path].last_write = write;
  trace_.writes.push_back({.path = path,
                           .event = static_cast<Id>(trace_.events.size()),
                           .earlier = earlier,
                           .muted = caller.muted});
  Add(caller, EventKind::kWrite, write);
  if (change != Change::kModify && !state.is_file()) nodes_[path].made_as_folder = write;
  has_made_links_ |= change == Change::kMakeLink;
  for (const InputKind aspect :
       {InputKind::kContent, InputKind::kPresence, InputKind::kListing, InputKind::kProgram})
    Supersede(path, aspect);
  if (!state.exists() || change == Change::kRemove) Supersede(parent, InputKind::kListing);
}

void TraceLog::Supersede(Id path, InputKind aspect) {
  const Id reading = std::exchange(nodes_[path].readings.at(std::to_underlying(aspect)), kNone);
  if (reading != kNone) sights_[reading].superseded = true;
}

void TraceLog::Rename(const Caller& caller, std::string_view from, std::string_view to) {
  const Id source = Resolve(caller, from);
  const Id target = Resolve(caller, to);
  const FileState state = FileState::Of(trace_.paths[source].path);
  if (!caller.muted) ReadNode(caller, source, InputKind::kContent);
  if (!state.exists()) return;
  const auto is_in_sight = [this](Id path) {
    return trace_.paths[path].area == Area::kTree || trace_.paths[path].area == Area::kElsewhere;
  };
  // The trace does not show what a folder holds.
  if (state.is_folder() && !caller.muted &&
      (is_in_sight(target) || (is_in_sight(source) && WriteBehind(source) == kNone))) {
    AddInput(
        caller, InputKind::kNever,
        Format("moves a folder to {}", reuse::Shown(places_.NameOf(trace_.paths[target].path))),
        EventKind::kOpaque);
  }
  WriteNode(caller, source, Change::kRemove);
  WriteNode(caller, target, Change::kReplace);
  has_made_links_ |= !state.link.empty();
}

void TraceLog::Add(const Caller& caller, EventKind kind, Id subject) {
  if (kind >= EventKind::kOverlook) last_mark_ = trace_.events.size() + 1;
  if (overflowed()) return;
  trace_.events.push_back(
      {.process = caller.process, .thread = caller.thread, .kind = kind, .subject = subject});
}

void TraceLog::AddInput(const Caller& caller, InputKind kind, std::string name, EventKind event) {
  const auto [known, is_new] =
      inputs_.try_emplace(static_cast<char>(kind) + name, trace_.inputs.size());
  if (is_new) trace_.inputs.push_back({.kind = kind, .name = std::move(name)});
  Add(caller, event, known->second);
}

}  // namespace assay::trace
