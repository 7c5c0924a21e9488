#pragma once

#include <optional>
#include <string>

#include "model/test_result.h"

namespace assay {

struct QuarantineRules {
  Duration max_duration = std::chrono::days(30);
  std::optional<int> max_entries;
  std::optional<int> max_extensions;
  bool needs_approval = false;
  Duration warn_before = std::chrono::days(3);
  int clean_runs = 20;  // After so many, its release is suggested.
};

// Leave for one test to fail in one way, for a time.
struct Quarantine {
  std::string id;
  std::string tenant;
  std::string suite;
  std::string test;
  Signature signature;
  std::string seen_in;  // The run whose failure it is bound to.
  std::string owner;
  std::string ticket;
  std::string reason;
  std::string created_by;
  TimePoint created;
  std::optional<TimePoint> expires;  // Empty until its first approval.
  std::string approved_by;
  std::optional<TimePoint> requested;  // An expiry that waits for a second person.
  std::string requested_by;
  int extensions = 0;
  bool warned = false;
  std::optional<TimePoint> released;

  [[nodiscard]] bool InForce(TimePoint now) const { return !released && expires && now < *expires; }
  [[nodiscard]] bool AwaitsApproval(TimePoint now) const {
    return !released && requested && now < *requested;
  }
};

}  // namespace assay
