#include "runner/reuse/listing_reuse.h"

#include <algorithm>

namespace assay::reuse {

void ListingReuse::OnProcess(UnitIndex unit, int pid, bool named) {
  UnitLog& log = units[unit];
  if (log.named && !named) return;
  if (named && !std::exchange(log.named, true)) log.pids.clear();
  if (std::ranges::count(log.pids, pid) == 0) log.pids.push_back(pid);
}

void ListingReuse::OnResult(UnitIndex unit, const Observation& result) {
  UnitLog& log = units[unit];
  log.failed |= result.outcome == Outcome::kFailed && result.cause == Cause::kTest;
  log.troubled |= result.outcome == Outcome::kFailed || result.reran || result.unconfirmed;
  if (log.troubled) return;
  log.results.push_back({.test = result.test,
                         .occurrence = result.occurrence,
                         .outcome = result.outcome,
                         .duration = result.duration,
                         .message = result.message});
}

void ListingReuse::OnNative(std::optional<UnitIndex> unit, bool is_its_own, std::string data) {
  (unit ? units[*unit].natives : natives)
      .push_back({.unit = unit && is_its_own ? *unit : kNone, .data = std::move(data)});
}

}  // namespace assay::reuse
