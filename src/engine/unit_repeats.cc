#include "engine/unit_repeats.h"

namespace assay {

// A test is new while it has never passed. In a suite's first run all are, and none is repeated.
bool UnitRepeats::ChecksNewTests() const {
  return run_.suite.repeat_new > 1 && run_.urgency == Urgency::kPremerge && !has_selection_ &&
         (run_.partial || run_.guessed_units < run_.planned_units);
}

void UnitRepeats::PlanFor(Section& section) {
  const bool checks_new = ChecksNewTests();
  if (section.plan.dispatch == Dispatch::kStatic || (run_.repeats == 0 && !checks_new)) return;
  for (UnitIndex index = 0; index < section.plan.units.size(); ++index) {
    const PlannedUnit& unit = section.plan.units[index];
    if (unit.runs() && (!checks_new || (unit.guessed && unit.occurrence == 1)))
      Repeat(section, index);
  }
}

void UnitRepeats::Repeat(Section& section, UnitIndex unit) {
  if (units_ >= kMaxRepeatedTests || section.ledger.IsRepeated(unit)) return;
  const bool is_new = run_.repeats == 0;
  section.ledger.Repeat(unit, is_new ? run_.suite.repeat_new : run_.repeats, !is_new);
  ++units_;
}

}  // namespace assay
