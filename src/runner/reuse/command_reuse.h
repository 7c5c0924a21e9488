#pragma once

#include <optional>
#include <set>
#include <span>

#include "runner/reuse/start_reuse.h"

namespace assay::reuse {

// Reuse for a command that starts no known framework, whose units depend on all that the process
// which ran them did. With no session, each call does nothing.
class CommandReuse {
 public:
  explicit CommandReuse(ReuseSession* session) : session_(session) {}

  // Whether a unit could be reused, were this the listing.
  [[nodiscard]] bool HasEntry(Listing listing, UnitIndex unit) const;
  // The command has been started before its listing, so nothing of it can be reused.
  void OnStartedUnlisted() { has_started_ = true; }
  void Decide(Listing& listing);
  // Reports the reused units, and accounts for them.
  Result<> Report(std::span<const UnitIndex> plan_index);

  void OnRepeat(UnitIndex unit);
  void OnResult(UnitIndex unit, const Observation& result);
  void OnDone(UnitIndex unit, pid_t process);
  void Record();

 private:
  [[nodiscard]] StartReuse::Options Options() const;

  ReuseSession* session_;
  std::optional<StartReuse> start_;
  ListingReuse* listing_ = nullptr;
  std::set<UnitIndex> retries_;
  bool has_started_ = false;
};

}  // namespace assay::reuse
