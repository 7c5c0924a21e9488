// Flake history and quarantines.

#include "base/text.h"
#include "control/quarantine_rules.h"
#include "platform/trust/flakes.h"
#include "platform/trust/quarantines.h"
#include "server/call.h"
#include "server/routes/window.h"
#include "store/records/history_store.h"

namespace assay {
namespace {

namespace json = boost::json;

Result<Reply> ListFlakes(const Call& call) {
  const TimePoint since = ASSAY_TRY(WindowStart(call));
  const std::string tenant = ASSAY_TRY(call.TenantsToList());
  json::object report =
      ASSAY_TRY(FlakeReport(call.store, {.tenant = tenant,
                                         .suite = call.Text("suite"),
                                         .branch = call.Text("branch"),
                                         .since = since,
                                         .with_failures = FlagAt(call.parameters, "failures")}));
  // One that has failed only in pull requests has been caught by them, which is what tests are for.
  json::array& tests = report["tests"].as_array();
  tests.erase(std::ranges::find(tests, "sound",
                                [](const json::value& test) { return TextAt(test, "state"); }),
              tests.end());
  return JsonReply(std::move(report));
}

// A duration from now, a date, or a time.
Result<TimePoint> ExpiryIn(const Call& call) {
  const std::string text(Trim(TextAt(call.body, "expires")));
  if (const Result<Duration> length = ParseAge(text)) return call.now + *length;
  for (const char* rest : {"", "T00:00:00Z"}) {
    if (const auto time = ParseTime(text + rest)) return *time;
  }
  return Invalid("expires: '{}' is neither a duration such as 14d nor a date such as 2027-01-31",
                 Clip(text, 100));
}

Result<Reply> ListQuarantines(const Call& call) {
  const std::vector<Quarantine> entries =
      ASSAY_TRY(call.store.quarantines().List(ASSAY_TRY(call.TenantsToList())));
  json::array items;
  for (const Quarantine& entry : entries) {
    if ((entry.released && !FlagAt(call.parameters, "all")) ||
        (!call.Text("suite").empty() && entry.suite != call.Text("suite")))
      continue;
    json::object& item = items.emplace_back(QuarantineObject(entry, call.now)).as_object();
    const Tenant* tenant = call.config.FindTenant(entry.tenant);
    if (!entry.InForce(call.now) || tenant == nullptr) continue;
    item["expiresSoon"] = ExpiresSoon(entry, tenant->quarantine, call.now);
    const std::int64_t clean_runs = ASSAY_TRY(
        HistoryStore(call.store.database(), entry.tenant, entry.suite).CleanRuns(entry.test));
    item["cleanRuns"] = clean_runs;
    if (clean_runs >= tenant->quarantine.clean_runs) item["suggestion"] = "release";
  }
  return JsonReply(json::object{{"quarantines", std::move(items)}});
}

Result<Reply> Add(const Call& call) {
  const Quarantine entry{.suite = TextAt(call.body, "suite"),
                         .test = TextAt(call.body, "test"),
                         .owner = TextAt(call.body, "owner"),
                         .ticket = TextAt(call.body, "ticket")};
  const Tenant& tenant =
      *ASSAY_TRY(call.Configured(ASSAY_TRY(call.ActingTenant(TextAt(call.body, "tenant")))));
  return JsonReply(
      QuarantineObject(ASSAY_TRY(AddQuarantine(call.store, tenant, entry, ASSAY_TRY(ExpiryIn(call)),
                                               call.AsAuthor())),
                       call.now),
      201);
}

Result<Reply> Change(const Call& call, const std::string& verb, const QuarantineEdit& edit) {
  return JsonReply(
      QuarantineObject(ASSAY_TRY(ChangeQuarantine(call.store, ASSAY_TRY(call.TenantsToList()),
                                                  call.Text("id"), verb, edit, call.AsAuthor())),
                       call.now));
}

Result<Reply> ExtendQuarantine(const Call& call) {
  return Change(
      call, "extend",
      [&](const Quarantine& entry, std::span<const Quarantine> others) -> Result<Quarantine> {
        return Extend(entry, ASSAY_TRY(ExpiryIn(call)), others,
                      ASSAY_TRY(call.Configured(entry.tenant))->quarantine, call.AsAuthor());
      });
}

Result<Reply> ApproveQuarantine(const Call& call) {
  return Change(call, "approve", [&](Quarantine entry, std::span<const Quarantine> /*others*/) {
    return Approve(std::move(entry), call.AsAuthor());
  });
}

Result<Reply> ReleaseQuarantine(const Call& call) {
  return Change(
      call, "release",
      [&](Quarantine entry, std::span<const Quarantine> /*others*/) -> Result<Quarantine> {
        entry.released = entry.released.value_or(call.now);
        return entry;
      });
}

}  // namespace

Routes FlakeRoutes() {
  return {{"listFlakes", ListFlakes},
          {"listQuarantines", ListQuarantines},
          {"addQuarantine", Add},
          {"extendQuarantine", ExtendQuarantine},
          {"approveQuarantine", ApproveQuarantine},
          {"releaseQuarantine", ReleaseQuarantine}};
}

}  // namespace assay
