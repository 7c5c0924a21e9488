#include "platform/trust/certify.h"

#include <ranges>

#include "base/crypto.h"
#include "base/text.h"
#include "formats/json.h"
#include "formats/suite/suite_json.h"
#include "platform/queries/archive.h"
#include "platform/trust/audit.h"
#include "platform/trust/keys.h"
#include "results/certification/decision.h"
#include "results/certification/run_evidence.h"

namespace assay {
namespace {

// What another system ran is no evidence, for a release or against it.
Result<std::vector<Run>> RunsHereFor(Store& store, const std::string& tenant,
                                     const Candidate& candidate) {
  std::vector<Run> runs = ASSAY_TRY(store.ListRuns({.tenant = tenant, .candidate = candidate}));
  std::erase_if(runs, [](const Run& run) { return !run.imported_from.empty(); });
  return runs;
}

// Adds to a refusal, for someone who expected an import to count.
Result<> MentionImport(Store& store, const std::string& tenant, const std::string& release,
                       Decision& refusal) {
  const auto runs =
      ASSAY_TRY(store.ListRuns({.tenant = tenant, .candidate = {.release = release}}));
  const auto found =
      std::ranges::find_if(runs, [](const Run& run) { return !run.imported_from.empty(); });
  if (found == runs.end()) return {};
  refusal.unmet.push_back(
      {"imported", Format("{} is an imported report, and only runs by Assay count", found->id)});
  return {};
}

Result<RunEvidence> LoadEvidence(Store& store, const Run& run, bool in_full) {
  RunEvidence evidence = EvidenceOf(ASSAY_TRY(LoadRecord(store, run.id, {}, false)), in_full);
  evidence.definition = SuiteDefinition(run);
  evidence.suite_digest = SuiteDigest(run);
  return evidence;
}

// For each suite, from the last certificate that has it and is of something else.
Result<std::vector<Baseline>> Baselines(Store& store, const std::string& tenant,
                                        const std::string& subject) {
  std::map<std::pair<std::string, std::string>, Baseline> latest;
  const std::vector<Issued> all = ASSAY_TRY(store.certificates().List(tenant));
  for (const Issued& issued : all) {
    if (issued.revoked || issued.subject == subject) continue;
    for (const Baseline& counted : issued.counts)
      latest[{counted.suite, counted.environment}] = counted;
  }
  std::vector<Baseline> baselines;
  baselines.reserve(latest.size());
  for (const auto& [key, baseline] : latest) baselines.push_back(baseline);
  return baselines;
}

Result<> Gather(Store& store, const Tenant& tenant, TimePoint now, ReleaseEvidence& evidence) {
  const auto of_release = ASSAY_TRY(RunsHereFor(store, tenant.name, {.release = evidence.release}));
  if (evidence.subject.empty() && !of_release.empty())
    evidence.subject = of_release.front().candidate.subject;
  // These only explain a refusal.
  for (const Run& run : std::views::reverse(of_release)) {
    if (run.candidate.subject == evidence.subject) continue;
    evidence.runs.push_back({.id = run.id,
                             .release = evidence.release,
                             .subject = run.candidate.subject,
                             .suite = run.suite.name,
                             .environment = run.environment});
  }
  if (evidence.subject.empty()) return {};
  const auto runs = ASSAY_TRY(RunsHereFor(store, tenant.name, {.subject = evidence.subject}));
  for (const Run& run : std::views::reverse(runs))
    evidence.runs.push_back(ASSAY_TRY(
        LoadEvidence(store, run, run.complete && run.candidate.release == evidence.release)));
  const std::vector<Quarantine> entries = ASSAY_TRY(store.quarantines().List(tenant.name));
  for (const Quarantine& entry : entries) {
    if (!entry.InForce(now)) continue;
    evidence.waivers.push_back({.id = entry.id,
                                .suite = entry.suite,
                                .test = entry.test,
                                .failure = entry.signature,
                                .owner = entry.owner,
                                .ticket = entry.ticket,
                                .expires_at = FormatTime(entry.expires.value_or(now)),
                                .created_by = entry.created_by,
                                .approved_by = entry.approved_by});
  }
  if (tenant.policy.max_test_count_fall_percent)
    evidence.baselines = ASSAY_TRY(Baselines(store, tenant.name, evidence.subject));
  return {};
}

void LeaveOutUnneeded(ReleaseEvidence& evidence, const Decision& decision) {
  std::erase_if(evidence.runs,
                [&](const RunEvidence& run) { return run.subject != evidence.subject; });
  std::erase_if(evidence.waivers, [&](const Waiver& waiver) {
    return std::ranges::count(decision.waivers, waiver.id) == 0;
  });
  for (RunEvidence& run : evidence.runs) {
    if (std::ranges::count(decision.runs, run.id) == 0) run.passed = run.skipped = {};
  }
}

// Of the runs that the decision rests on. They are the baselines of later certificates.
std::vector<Baseline> TestCountsOf(const ReleaseEvidence& evidence, const Decision& decision) {
  std::vector<Baseline> counts;
  for (const RunEvidence& run : evidence.runs) {
    if (std::ranges::count(decision.runs, run.id) > 0)
      counts.push_back({.suite = run.suite, .environment = run.environment, .tests = run.tests});
  }
  return counts;
}

Result<> Keep(Store& store, const Issued& issued, const std::string& envelope,
              const Predicate& predicate, const Author& author) {
  return store.Transaction([&]() -> Result<> {
    // What was judged must still be all that there is.
    const auto runs = ASSAY_TRY(RunsHereFor(store, issued.tenant, {.subject = issued.subject}));
    if (runs.size() != predicate.evidence.runs.size())
      return Fail(ErrorCode::kConflict,
                  "the runs for this digest changed while it was being certified; try again");
    for (const Run& run : runs) ASSAY_TRY(store.KeepUntil(run.id, TimePoint::max()));
    ASSAY_TRY(store.certificates().Put(issued.tenant, issued));
    ASSAY_TRY(store.envelopes().Put(issued.id, envelope));
    return Audit(store, author, issued.tenant, "certificate.issue", issued.id,
                 {{"release", issued.release},
                  {"subject", issued.subject},
                  {"keyId", issued.key_id},
                  {"policyVersion", issued.policy_version},
                  {"envelope", "sha256:" + Sha256::Of(envelope)},
                  {"waivers", ArrayOf(predicate.decision.waivers)}});
  });
}

}  // namespace

Result<Predicate> Assess(Store& store, const Tenant& tenant, Candidate candidate, TimePoint now) {
  Predicate predicate{.tenant = tenant.name,
                      .rules_version = kRulesVersion,
                      .policy = tenant.policy,
                      .evidence = {.release = std::move(candidate.release),
                                   .subject = std::move(candidate.subject),
                                   .judged_at = FormatTime(now)}};
  ASSAY_TRY(store.Snapshot([&] { return Gather(store, tenant, now, predicate.evidence); }));
  predicate.decision = DecideByRules1(predicate.policy, predicate.evidence);
  if (!predicate.decision.certified)
    ASSAY_TRY(MentionImport(store, tenant.name, predicate.evidence.release, predicate.decision));
  return predicate;
}

Result<Certification> Certify(Store& store, const Vault& vault, const Tenant& tenant,
                              Candidate candidate, bool embedded, const Author& author) {
  const std::int64_t policy_version = ASSAY_TRY(
      AuditSettings(store, tenant, false, {author.name, author.now, "it was first used"}));
  Statement statement{.type = std::string(kStatementType),
                      .predicate_type = std::string(kPredicateType)};
  Predicate& predicate = statement.predicate =
      ASSAY_TRY(Assess(store, tenant, std::move(candidate), author.now));
  predicate.id = "cert-" + RandomHex(8);
  predicate.issued_by = author.name;
  predicate.embedded = embedded;
  predicate.policy_version = policy_version;
  ReleaseEvidence& evidence = predicate.evidence;
  Certification outcome{.subject = evidence.subject,
                        .decision = predicate.decision,
                        .policy_version = predicate.policy_version};
  if (!predicate.decision.certified) return outcome;
  LeaveOutUnneeded(evidence, predicate.decision);
  const SigningKey key = ASSAY_TRY(CurrentKey(store, vault, author));
  const Issued issued{.id = predicate.id,
                      .tenant = tenant.name,
                      .release = evidence.release,
                      .subject = evidence.subject,
                      .key_id = key.id,
                      .issued_by = author.name,
                      .issued = author.now,
                      .policy_version = predicate.policy_version,
                      .counts = TestCountsOf(evidence, predicate.decision)};
  statement.subject = {
      {.name = evidence.release,
       .digest = {{"sha256", evidence.subject.substr(evidence.subject.find(':') + 1)}}}};
  // Nothing is signed that would not verify.
  const std::string payload = ValidUtf8(Encode(statement));
  ASSAY_TRY(Recompute(ASSAY_TRY(Decode<Statement>(payload))));
  ASSAY_TRY(Keep(store, issued, ASSAY_TRY(SignEnvelope(vault, key, kInTotoPayload, payload)),
                 predicate, author));
  outcome.issued = issued;
  return outcome;
}

boost::json::object IssuedObject(const Issued& issued) {
  boost::json::object object = {{"id", issued.id},
                                {"tenant", issued.tenant},
                                {"release", issued.release},
                                {"subject", issued.subject},
                                {"keyId", issued.key_id},
                                {"issuedBy", issued.issued_by},
                                {"issuedAt", FormatTime(issued.issued)},
                                {"policyVersion", issued.policy_version}};
  if (issued.revoked) object["revokedAt"] = FormatTime(*issued.revoked);
  SetIfAny(object, "revokedBecause", issued.revoked_because);
  return object;
}

Result<Issued> FindCertificate(Store& store, const std::string& tenant, const std::string& id) {
  const std::optional<Issued> found = ASSAY_TRY(store.certificates().Find(tenant, id));
  if (!found) return Fail(ErrorCode::kNotFound, "there is no certificate '{}'", id);
  return *found;
}

Result<Issued> RevokeCertificate(Store& store, const std::string& tenant, const std::string& id,
                                 const Author& author) {
  Issued issued;
  ASSAY_TRY(store.Transaction([&]() -> Result<> {
    issued = ASSAY_TRY(FindCertificate(store, tenant, id));
    if (issued.revoked) return {};
    issued.revoked = author.now;
    issued.revoked_because = author.reason;
    ASSAY_TRY(store.certificates().Put(issued.tenant, issued));
    return Audit(store, author, issued.tenant, "certificate.revoke", id,
                 {{"release", issued.release}, {"subject", issued.subject}});
  }));
  return issued;
}

Result<std::string> SignRevocations(Store& store, const Vault& vault, const std::string& tenant,
                                    const Author& author) {
  const SigningKey signer = ASSAY_TRY(CurrentKey(store, vault, author));
  boost::json::object revoked;
  const std::vector<Issued> certificates = ASSAY_TRY(store.certificates().List(tenant));
  for (const Issued& issued : certificates) {
    if (issued.revoked)
      revoked[issued.id] = {{"revokedAt", FormatTime(*issued.revoked)},
                            {"reason", issued.revoked_because}};
  }
  const std::vector<SigningKey> keys = ASSAY_TRY(store.keys().List(""));
  for (const SigningKey& key : keys) {
    if (key.revoked)
      revoked[key.id] = {{"revokedAt", FormatTime(*key.revoked)}, {"reason", "its key is revoked"}};
  }
  const boost::json::object list = {{"time", FormatTime(author.now)},
                                    {"tenant", tenant.empty() ? kEveryTenant : tenant},
                                    {"revoked", std::move(revoked)}};
  return SignEnvelope(vault, signer, kRevocationsPayload, JsonText(list));
}

}  // namespace assay
