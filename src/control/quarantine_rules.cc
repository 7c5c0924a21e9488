#include "control/quarantine_rules.h"

#include "base/text.h"
#include "model/sign_in.h"

namespace assay {
namespace {

bool IsLive(const Quarantine& entry, TimePoint now) {
  return entry.InForce(now) || entry.AwaitsApproval(now);
}

Result<Quarantine> Request(Quarantine entry, TimePoint expires, std::span<const Quarantine> others,
                           const QuarantineRules& rules, const Author& author) {
  if (expires <= author.now) return Invalid("expires: {} has passed", FormatTime(expires));
  if (expires - author.now > rules.max_duration) {
    return Invalid("expires: a quarantine may last {} at most, which is until {}",
                   FormatAge(rules.max_duration), FormatTime(author.now + rules.max_duration));
  }
  const auto live = std::ranges::count_if(others, [&](const Quarantine& other) {
    return other.id != entry.id && IsLive(other, author.now);
  });
  if (rules.max_entries && live >= *rules.max_entries)
    return Invalid("maxEntries is {}, and {} has as many; release one first", *rules.max_entries,
                   entry.tenant);
  if (rules.max_extensions && entry.extensions > *rules.max_extensions) {
    return Invalid(
        "maxExtensions is {}, and the quarantine of this failure has had as many; fix the test or "
        "remove it",
        *rules.max_extensions);
  }
  // A certificate gives times to the second.
  expires = std::chrono::ceil<std::chrono::seconds>(expires);
  (rules.needs_approval ? entry.requested : entry.expires) = expires;
  if (!rules.needs_approval) entry.requested.reset();
  entry.requested_by = author.name;
  entry.warned &= rules.needs_approval;
  return entry;
}

}  // namespace

Result<Quarantine> Propose(Quarantine entry, TimePoint expires, std::span<const Quarantine> others,
                           const QuarantineRules& rules, const Author& author) {
  if (Trim(entry.owner).empty() || Trim(entry.ticket).empty())
    return Invalid("a quarantine needs an owner and a ticket");
  for (const Quarantine& other : others) {
    if (other.suite != entry.suite || other.test != entry.test ||
        other.signature != entry.signature)
      continue;
    if (IsLive(other, author.now))
      return Fail(ErrorCode::kConflict, "this failure has the quarantine {} already; extend that",
                  other.id);
    // Starting afresh is no way around maxExtensions.
    if (other.expires && author.now - other.released.value_or(*other.expires) < rules.max_duration)
      entry.extensions = std::max(entry.extensions, other.extensions + 1);
  }
  entry.created = author.now;
  entry.created_by = author.name;
  entry.reason = author.reason;
  return Request(std::move(entry), expires, others, rules, author);
}

Result<Quarantine> Extend(Quarantine entry, TimePoint expires, std::span<const Quarantine> others,
                          const QuarantineRules& rules, const Author& author) {
  if (entry.released) return Invalid("{} has been released; add a new quarantine", entry.id);
  if (entry.expires && expires <= *entry.expires)
    return Invalid("expires: {} lasts until {} already; a duration counts from now", entry.id,
                   FormatTime(*entry.expires));
  if (!entry.requested) ++entry.extensions;
  return Request(std::move(entry), expires, others, rules, author);
}

Result<Quarantine> Approve(Quarantine entry, const Author& author) {
  if (!entry.AwaitsApproval(author.now)) return Invalid("{} is not waiting for approval", entry.id);
  if (author.name == entry.requested_by)
    return Fail(ErrorCode::kForbidden, "{} asked for it, so a second person must approve it",
                author.name);
  // Whoever asked may hold a token, or start a job.
  if (author.name.starts_with(kJobPrefix) ||
      (entry.requested_by.starts_with(kPersonPrefix) && !author.name.starts_with(kPersonPrefix))) {
    return Fail(
        ErrorCode::kForbidden,
        "{} is not known to be a second person; one who has signed in on the pages must approve it",
        author.name);
  }
  entry.expires = std::exchange(entry.requested, std::nullopt);
  entry.approved_by = author.name;
  entry.warned = false;
  return entry;
}

bool ExpiresSoon(const Quarantine& entry, const QuarantineRules& rules, TimePoint now) {
  return entry.InForce(now) && !entry.InForce(now + rules.warn_before);
}

std::string_view StateOf(const Quarantine& entry, TimePoint now) {
  if (entry.released) return "released";
  if (entry.InForce(now)) return "active";
  return entry.AwaitsApproval(now) ? "awaitingApproval" : "expired";
}

}  // namespace assay
