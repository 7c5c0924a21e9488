#pragma once

#include <optional>
#include <string>
#include <utility>

#include "engine/attempts.h"
#include "engine/journal_entry.h"
#include "model/run.h"

namespace assay {

// The run as users see it, with what has happened to it since it was last stored.
class RunBook {
 public:
  explicit RunBook(Run run) : run_(std::move(run)) {}

  Run& run() { return run_; }
  [[nodiscard]] const Run& run() const { return run_; }
  // Adding to them does not by itself ask for a write: MarkChanged and Record do.
  RunChanges& changes() { return changes_; }
  [[nodiscard]] bool stopping() const { return !run_.stopped_because.empty(); }
  [[nodiscard]] TimePoint last_step() const { return last_step_; }
  // While it is, steps are not written to the journal.
  [[nodiscard]] bool replaying() const { return replaying_; }
  // Returns what it was before.
  bool SetReplaying(bool replaying) { return std::exchange(replaying_, replaying); }

  // Writes a step to the journal.
  void Record(journal::Event event, TimePoint now);
  void MarkChanged() { changed_ = true; }
  void AddError(SuiteError error);
  void AddNote(std::string note);
  void SetWaiting(std::string reason, int position);
  // No more work is handed out. The first reason is kept.
  void Halt(std::string reason);
  void Amend(const AttemptState& attempt);
  void KeepLog(AttemptState& attempt, std::string text);
  void MoveTimes(Duration by);

  // Nothing when there is nothing to store.
  std::optional<RunChanges> TakeChanges();
  void DropChanges();

 private:
  void AppendToJournal(std::string_view line);

  Run run_;
  TimePoint last_step_ = run_.submitted;
  RunChanges changes_;
  bool changed_ = false;
  bool replaying_ = false;
};

}  // namespace assay
