
#include "api/call.h"
#include "base/text.h"
#include "features/audit/api.h"
#include "features/audit/search.h"
#include "features/certification/certificate_store.h"
#include "features/certification/keys.h"
#include "features/registry.h"
#include "schema/json.h"

namespace assay {

schema::Table AuditPageQuery::Fields() {
  using T = AuditPageQuery;
  return {TenantParameter(&T::tenant),
          Optional("search", &T::search, Line())
              .Doc("Words that must each be in a row, in either case."),
          CursorParameter(&T::cursor, UnparsedCursor()), LimitParameter(&T::limit, 20'000),
          Optional("newestFirst", &T::newest_first)};
}

schema::Table AuditRow::Fields() {
  using T = AuditRow;
  return {"AuditEntry",
          {Inherited<T, AuditEntry>(),
           Optional("subjectName", &T::subject_name)
               .Doc("A token's name, a quarantine's test or a certificate's release. It is read "
                    "from `details`, and is not hashed itself.")}};
}

schema::Table AuditHead::Fields() {
  using T = AuditHead;
  return {
      Required("lastNumber", &T::last_number),
      Optional("checkpoint", &T::checkpoint).Doc("The DSSE envelope of the latest checkpoint.")};
}

schema::Table CheckpointRequest::Fields() {
  return {Required("number", &CheckpointRequest::number, schema::Integer<std::int64_t>(1))};
}

namespace {

constexpr const char* kLatestCheckpoint = "checkpoint";

Result<AuditPage> ListAudit(const Call& call, const AuditPageQuery& asked) {
  // From the utmost number of all, so that no row can hide beyond the ends.
  const std::int64_t from =
      ParseInteger(asked.cursor).value_or(asked.newest_first ? INT64_MAX : INT64_MIN);
  const AuditQuery query{ASSAY_TRY(call.TenantsToList(asked.tenant)), asked.search, from,
                         asked.newest_first, asked.limit + 1};
  std::vector<AuditEntry> entries =
      ASSAY_TRY(SearchAudit(AuditStore(call.store.database()), query));
  AuditPage page{.next_cursor = CutToPage(entries, asked.limit, &AuditEntry::number)};
  for (const AuditEntry& entry : entries) page.items.push_back({entry, SubjectName(entry)});
  return page;
}

Result<AuditHead> GetCheckpoint(const Call& call, const NoInput& /*input*/) {
  AuditHead head{ASSAY_TRY(AuditStore(call.store.database()).Head()).number};
  if (const auto latest = ASSAY_TRY(EnvelopeStore(call.store.database()).Find(kLatestCheckpoint)))
    head.checkpoint = ASSAY_TRY(ParseJson(*latest));
  return head;
}

Result<Reply> SignCheckpoint(const Call& call, const CheckpointRequest& request) {
  const SigningKey key = ASSAY_TRY(CurrentKey(call.store, call.vault, call.AsAuthor()));
  const std::int64_t number = request.number;
  const std::vector<AuditEntry> row =
      ASSAY_TRY(AuditStore(call.store.database()).List("", number - 1, 1));
  if (row.empty() || row.front().number != number)
    return Invalid("the audit log has no row {}", number);
  const std::string envelope =
      ASSAY_TRY(SignEnvelope(call.vault, key, kCheckpointPayload,
                             Encode(Checkpoint{number, row.front().hash, FormatTime(call.now)})));
  if (number == ASSAY_TRY(AuditStore(call.store.database()).Head()).number)
    ASSAY_TRY(EnvelopeStore(call.store.database()).Put(kLatestCheckpoint, envelope));
  return Reply{.status = 201, .body = envelope + "\n"};
}

}  // namespace

constexpr Route<AuditPageQuery, AuditPage> kListAudit =
    MakeRoute(ListAudit, "listAudit", "GET /v1/audit", Role::kAuditor,
              "The audit log, oldest first", {.answer = "A page.", .slow = true});
constexpr Route<NoInput, AuditHead> kGetCheckpoint =
    MakeRoute(GetCheckpoint, "getCheckpoint", "GET /v1/audit/checkpoint", Role::kAuditor,
              "The log's last number, and its latest signed checkpoint", {.every_tenant = true});
constexpr Route<CheckpointRequest, Reply> kSignCheckpoint =
    MakeRoute(SignCheckpoint, "signCheckpoint", "POST /v1/audit/checkpoint", Role::kAuditor,
              "Sign the log up to a row",
              {.answer = "It is stored.",
               .status = 201,
               .content_type = "application/json",
               .every_tenant = true});

Routes AuditRoutes() { return {kListAudit, kGetCheckpoint, kSignCheckpoint}; }

}  // namespace assay
