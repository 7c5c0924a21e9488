#pragma once

#include <array>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/enum_names.h"

namespace assay {

// Each may do all that the ones before it may.
enum class Role : std::uint8_t { kViewer, kSubmitter, kMaintainer, kAdmin };
constexpr auto NamesOf(Role /*tag*/) {
  return std::to_array<std::string_view>({"viewer", "submitter", "maintainer", "admin"});
}

inline constexpr std::string_view kEveryTenant = "*";

// Who holds a bearer token. The token itself is never stored.
struct Token {
  std::string id;
  std::string name;
  std::string tenant;
  Role role = Role::kViewer;
  bool untrusted = false;  // Its runs get no secrets, whichever branch they claim.
  TimePoint created;
  std::optional<TimePoint> expires;
  std::optional<TimePoint> revoked;

  [[nodiscard]] bool InForce(TimePoint now) const {
    return !revoked && (!expires || now < *expires);
  }
  [[nodiscard]] bool Sees(std::string_view owner) const {
    return tenant == kEveryTenant || tenant == owner;
  }
};

}  // namespace assay
