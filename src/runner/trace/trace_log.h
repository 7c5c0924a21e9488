#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "features/reuse/rules/trace.h"
#include "runner/trace/file_state.h"

namespace assay::trace {

using reuse::Id;
using reuse::kNone;

// The thread that has made a call.
struct Caller {
  Id process = 0;
  int thread = 0;
  bool muted = false;
};

// What a reading found. The kernel does not tell a call's result, so the tracer looks for itself
// just before the call.
struct Sight {
  FileState state;
  std::vector<std::string> names;  // Of a folder that was listed.
  bool superseded = false;         // A traced process has changed it since.
};

// Builds a trace from what threads do with paths, and keeps what they found there.
class TraceLog {
 public:
  // kMake fails where the path exists.
  enum class Change : std::uint8_t { kReplace, kModify, kRemove, kMake, kMakeLink };

  explicit TraceLog(reuse::Places places) : places_(std::move(places)) {}

  [[nodiscard]] const reuse::Places& places() const { return places_; }
  [[nodiscard]] const reuse::Trace& trace() const { return trace_; }
  reuse::Trace& trace() { return trace_; }
  [[nodiscard]] const Sight& sight(Id reading) const { return sights_[reading]; }
  // What a path held before its first write.
  [[nodiscard]] const std::optional<FileState>& before(Id path) const {
    return nodes_[path].before;
  }
  // Returns the write that explains what a path now holds.
  [[nodiscard]] Id WriteBehind(Id path) const;
  [[nodiscard]] bool overflowed() const { return trace_.events.size() >= kMaxEvents; }

  // Each path is absolute, and may have dots and repeated slashes.
  void Read(const Caller& caller, std::string_view path, reuse::InputKind aspect,
            reuse::EventKind kind = reuse::EventKind::kRead);
  void Write(const Caller& caller, std::string_view path, Change change);
  // For a call that fails where the path exists, or where it does not.
  void ProbeUnlessTemporary(const Caller& caller, std::string_view path);
  void Rename(const Caller& caller, std::string_view from, std::string_view to);
  // `kind` is kWaive or kOverlook.
  void Waive(const Caller& caller, std::string_view path, reuse::EventKind kind) {
    Add(caller, kind, Resolve(caller, path));
  }

  void Add(const Caller& caller, reuse::EventKind kind, Id subject = 0);
  void AddInput(const Caller& caller, reuse::InputKind kind, std::string name,
                reuse::EventKind event = reuse::EventKind::kInput);

 private:
  static constexpr std::size_t kMaxEvents = 20'000'000;

  struct Node {
    Id parent = kNone;
    Id made_as_folder = kNone;  // The last write that stands for all below it.
    std::array<Id, 4> readings = {kNone, kNone, kNone, kNone};  // The current ones, by aspect.
    std::optional<FileState> before;
  };
  // Who last logged a reading, so that a repeat can be left out.
  struct Logged {
    int thread = 0;
    Id mark = kNone;
    reuse::EventKind kind = reuse::EventKind::kRead;
    bool operator==(const Logged&) const = default;
  };
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  Id Intern(std::string_view path);
  // Returns the path's node, through the links that a `..` follows or that this run has made.
  Id Resolve(const Caller& caller, std::string_view path);
  Id Lead(const Caller& caller, Id path, bool to_the_end);
  void ReadNode(const Caller& caller, Id path, reuse::InputKind aspect,
                reuse::EventKind kind = reuse::EventKind::kRead);
  void WriteNode(const Caller& caller, Id path, Change change);
  void Supersede(Id path, reuse::InputKind aspect);

  reuse::Places places_;
  reuse::Trace trace_;
  std::vector<Node> nodes_;  // By path.
  std::unordered_map<std::string, Id, TextHash, std::equal_to<>> paths_;
  std::unordered_map<Id, Id> real_folders_;
  std::vector<Sight> sights_;  // These two are by reading.
  std::vector<Logged> logged_;
  std::unordered_map<std::string, Id> inputs_;
  Id last_mark_ = 0;  // Just after the last mark that changed whom events count for.
  bool has_made_links_ = false;
};

}  // namespace assay::trace
