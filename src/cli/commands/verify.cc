// It reads only the files that it is given.

#include "base/text.h"
#include "cli/commands/commands.h"
#include "cli/commands/confirm.h"
#include "cli/signed_files.h"
#include "cli/views/console.h"
#include "formats/config/trust_settings.h"
#include "formats/envelope.h"
#include "formats/json.h"
#include "model/audit.h"
#include "model/token.h"
#include "model/wire.h"
#include "results/certification/decision.h"

namespace assay {
namespace {

namespace json = boost::json;

struct Verified {
  Predicate predicate;
  std::string key_id;
  std::string revocations_as_of;
};

// In here kForbidden means "not verified", and any other code that the input is unusable.
std::unexpected<Error> NotVerified(std::string why) {
  return std::unexpected(Error{ErrorCode::kForbidden, std::move(why)});
}

Result<> CheckRevocations(const Path& file, const std::vector<std::string>& keys,
                          Verified& verified) {
  const Result<Opened> opened =
      OpenEnvelope(ASSAY_TRY(ReadSignedFile(file)), kRevocationsPayload, keys);
  if (!opened) return Invalid("{}: {}", file.string(), opened.error().message);
  const json::value list = ASSAY_TRY(ParseJson(opened->payload));
  if (const std::string tenant = TextAt(list, "tenant");
      tenant != kEveryTenant && tenant != verified.predicate.tenant) {
    return Invalid("{} covers only the tenant {}, and the certificate is of {}", file.string(),
                   tenant, verified.predicate.tenant);
  }
  for (const std::string& id : {verified.predicate.id, verified.key_id}) {
    const json::value& revoked = ValueAt(ValueAt(list, "revoked"), id);
    if (!revoked.is_null())
      return NotVerified(Format("it was revoked at {}: {}", TextAt(revoked, "revokedAt"),
                                TextAt(revoked, "reason")));
  }
  verified.revocations_as_of = TextAt(list, "time");
  return {};
}

Result<Verified> Check(const Options& options) {
  const std::vector<std::string> keys = ASSAY_TRY(ReadPublicKeys(options.keys));
  const std::string wanted = options.subject.empty() ? "" : ASSAY_TRY(ParseDigest(options.subject));
  const Result<Opened> opened =
      OpenEnvelope(ASSAY_TRY(ReadSignedFile(options.file)), kInTotoPayload, keys);
  if (!opened)
    return Fail(opened.error().code, "{}{}",
                opened.error().code == ErrorCode::kInvalid ? options.file + ": " : "",
                opened.error().message);
  Result<Statement> statement = Decode<Statement>(opened->payload);
  if (const Result<> stands =
          statement ? Recompute(*statement) : std::unexpected(statement.error());
      !stands)
    return NotVerified(stands.error().message);
  Verified verified{.predicate = std::move(statement->predicate), .key_id = opened->key_id};
  const std::string& subject = verified.predicate.evidence.subject;
  if (!wanted.empty() && wanted != subject)
    return NotVerified(Format("it is for the subject {}, and not for {}", subject, wanted));
  if (!options.revocations.empty())
    ASSAY_TRY(CheckRevocations(options.revocations, keys, verified));
  return verified;
}

std::vector<std::string> Caveats(const Verified& verified) {
  const Predicate& predicate = verified.predicate;
  std::vector<std::string> caveats = {verified.revocations_as_of.empty()
                                          ? "it may have been revoked: give --revocations to check"
                                          : "it was not revoked as of " +
                                                verified.revocations_as_of};
  if (predicate.decision.subject_basis != "image that ran")
    caveats.emplace_back("the subject is the submitter's claim");
  if (predicate.embedded)
    caveats.emplace_back(
        "it was made without a server, by someone who also held the policy and the key");
  for (const RunEvidence& run : predicate.evidence.runs) {
    if (std::ranges::count(predicate.decision.runs, run.id) == 0) continue;
    const auto pins_it = [&](const RequiredSuite& one) { return one.digest == run.suite_digest; };
    if (std::ranges::none_of(predicate.policy.suites, pins_it))
      caveats.push_back(
          Format("the policy does not pin {}, which ran: {}", run.suite, run.command));
    if (!run.written_by_runs.empty())
      caveats.push_back(Format("the source digest of {} passes over what runs wrote: {}", run.suite,
                               NameSome(run.written_by_runs)));
    if (run.judged_by_exit_code)
      caveats.push_back(Format("{} was judged by its exit code alone (report: none)", run.suite));
    for (const auto& [name, value] : run.filters)
      caveats.push_back(Format("{} ran with {}={}", run.suite, name, value));
  }
  for (const Waiver& waiver : predicate.evidence.waivers) {
    caveats.push_back(Format("{} failed under the waiver {} (owner {}, ticket {}, until {})",
                             waiver.test, waiver.id, waiver.owner, waiver.ticket,
                             waiver.expires_at));
  }
  return caveats;
}

Result<ExitCode> Verify(const Options& options) {
  const Result<Verified> verified = Check(options);
  if (!verified && verified.error().code != ErrorCode::kForbidden)
    return Invalid("{}", verified.error().message);
  if (!verified) {
    Confirm(options, json::object{{"verified", false}, {"reason", verified.error().message}},
            "not verified: " + verified.error().message);
    return ExitCode::kFailed;
  }
  const Predicate& predicate = verified->predicate;
  const ReleaseEvidence& evidence = predicate.evidence;
  const std::vector<std::string> caveats = Caveats(*verified);
  Confirm(options,
          json::object{{"verified", true},
                       {"id", predicate.id},
                       {"tenant", predicate.tenant},
                       {"release", evidence.release},
                       {"subject", evidence.subject},
                       {"certifiedAt", evidence.judged_at},
                       {"keyId", verified->key_id},
                       {"policyVersion", predicate.policy_version},
                       {"sourceDigest", predicate.decision.source_digest},
                       {"notes", ArrayOf(caveats)}},
          Format("verified: {} of {} was certified at {}, for {}", evidence.release,
                 predicate.tenant, evidence.judged_at, evidence.subject));
  for (const std::string& caveat : caveats) {
    if (!options.json) Console::Out().Line("  " + PrintableLine(caveat));
  }
  return ExitCode::kDone;
}

}  // namespace

Commands VerifyCommands() {
  return {{"verify",
           "Check a certificate's signature and recompute its decision, offline",
           {"certificate.json --key assay.pem --subject sha256:HEX"},
           Verify,
           {{{"FILE", &Options::file, "The certificate", true},
             {"--key PEM", &Options::keys, "A file of public keys. May be repeated", true},
             NeverEmpty(
                 {"--subject sha256:HEX", &Options::subject, "The digest of the artifact in hand"}),
             NeverEmpty({"--revocations FILE", &Options::revocations,
                         "From `assay certificates revocations`"})}}}};
}

}  // namespace assay
