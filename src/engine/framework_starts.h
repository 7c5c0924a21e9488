#pragma once

#include <span>
#include <vector>

#include "engine/closing.h"
#include "engine/run_book.h"
#include "engine/sections.h"

namespace assay {

// Closes each start of a framework: tells Closing where the run stands, and tells the runner how
// the start went and which parts hold its native results.
class FrameworkStarts {
 public:
  FrameworkStarts(int expected, RunBook& book, const Attempts& attempts, Sections& sections)
      : book_(book), attempts_(attempts), sections_(sections), expected_starts_(expected) {}

  Closing& closing() { return closing_; }
  [[nodiscard]] const Closing& closing() const { return closing_; }
  // Whether a runner has yet to finish the command.
  [[nodiscard]] bool NeedsClosing() const;

  void KeepParts(const AttemptState& attempt, const Report& report);
  // `all_listed` says that the run was given its tests by name, and each has been listed.
  CloseReply Close(AttemptState& attempt, const CloseRequest& request, bool all_listed);
  void OnEnded(const AttemptState& attempt, const Finish& finish);

 private:
  void Describe(std::span<Section* const> own, CloseReply& reply);

  RunBook& book_;
  Run& run_ = book_.run();
  const Attempts& attempts_;
  Sections& sections_;
  int expected_starts_;
  Closing closing_;
  std::vector<Part> parts_;
};

}  // namespace assay
