#pragma once

#include <cstdint>

#include "engine/sections.h"
#include "model/run.h"

namespace assay {

// Chooses the units that run several times: all of them in a stress run, and otherwise new tests.
class UnitRepeats {
 public:
  // `has_selection` says that the run was given its tests by name.
  UnitRepeats(const Run& run, bool has_selection) : run_(run), has_selection_(has_selection) {}

  [[nodiscard]] std::int64_t units() const { return units_; }
  [[nodiscard]] bool ChecksNewTests() const;

  void PlanFor(Section& section);
  void Repeat(Section& section, UnitIndex unit);

 private:
  const Run& run_;
  bool has_selection_;
  std::int64_t units_ = 0;
};

}  // namespace assay
