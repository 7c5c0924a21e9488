#pragma once

#include <string>

#include "engine/framework_starts.h"
#include "engine/planner.h"
#include "engine/run_book.h"

namespace assay {

// Decides when failures stop a run early, and gives the run its verdict.
class RunConclusion {
 public:
  RunConclusion(RunBook& book, const Attempts& attempts, Sections& sections, Planner& planner,
                const FrameworkStarts& starts)
      : book_(book), attempts_(attempts), sections_(sections), planner_(planner), starts_(starts) {}

  void StopIfFailingFast();
  void Cancel(std::string reason, TimePoint now);
  // For when nothing is running and nothing more will start.
  void Conclude(TimePoint now);

 private:
  void ExplainWhatIsLeft();

  RunBook& book_;
  Run& run_ = book_.run();
  const Attempts& attempts_;
  Sections& sections_;
  Planner& planner_;
  const FrameworkStarts& starts_;
  std::string failed_fast_;  // Why the command's own setting halted a section.
  bool cancelled_ = false;
};

}  // namespace assay
