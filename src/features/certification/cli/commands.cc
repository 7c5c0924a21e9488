// Making, listing and revoking certificates, and the keys that sign them.

#include "base/text.h"
#include "cli/api_client.h"
#include "cli/confirm.h"
#include "cli/console.h"
#include "cli/origin.h"
#include "cli/table_output.h"
#include "features/certification/api.h"
#include "features/certification/cli/signed_files.h"
#include "features/registry.h"
#include "model/codecs.h"
#include "schema/json.h"

namespace assay {
namespace {

struct CertifyOptions : CommonOptions {
  std::string release;
  std::string subject;
  std::string out;
  std::string reason;

  Arguments Declare() override {
    return {{"RELEASE", &release, "As its runs named it", true},
            NeverEmpty({"--subject sha256:HEX", &subject,
                        "The artifact's digest (that of the release's newest run)"}),
            OutArgument(out),
            ReasonArgument(reason),
            RepositoryArgument(),
            TenantArgument(),
            SuiteFileArgument()};
  }
};

struct OutOptions : CommonOptions {
  std::string out;

  Arguments Declare() override { return {OutArgument(out), SuiteFileArgument()}; }
};

struct GetOptions : OutOptions {
  std::string name;

  Arguments Declare() override {
    return Concat({{{"ID", &name, "As `list` shows it", true}}, OutOptions::Declare()});
  }
};

struct RevokeOptions : CommonOptions {
  std::string name;
  std::string reason;

  Arguments Declare() override {
    return {{"ID", &name, "As `list` shows it", true},
            {"--reason TEXT", &reason, "Why, for the record", true},
            SuiteFileArgument()};
  }
};

struct KeyExportOptions : OutOptions {
  bool all = false;

  Arguments Declare() override {
    return Concat(
        {{{"--all", &all, "With the earlier ones that are not revoked"}}, OutOptions::Declare()});
  }
};

struct RotateOptions : CommonOptions {
  std::string file;
  std::string reason;

  Arguments Declare() override {
    return {{"--from-file FILE", &file, "An Ed25519 private key of your own, in PEM"},
            ReasonArgument(reason),
            SuiteFileArgument()};
  }
};

Result<ExitCode> CertifyRelease(const CertifyOptions& options) {
  ApiClient api(options);
  CertifyRequest request{.tenant = options.tenant,
                         .repository = RepositoryFrom(options),
                         .release = options.release,
                         .reason = options.reason};
  if (!options.subject.empty()) request.subject = ASSAY_TRY(ParseDigest(options.subject));
  if (!Workspace::Locate(options).server.empty())
    Console::Err().Line("judging by the policy on the server, and not by the suite file's");
  const Certification answer = ASSAY_TRY(api.Call(kCertify, request));
  if (!answer.certified) {
    // A later step must not find an earlier certificate, and take it for this one.
    if (!options.out.empty() &&
        ReadFile(options.out, 1U << 30U).value_or("").starts_with(R"({"payloadType")"))
      RemoveTree(options.out);
    Confirm(options, ToJson(answer), Format("{} is not certified", options.release));
    for (const UnmetRule& unmet : answer.unmet) {
      (options.json ? Console::Err() : Console::Out())
          .Line(PrintableLine(Format("  {}: {}", unmet.rule, unmet.message)));
    }
    return ExitCode::kFailed;
  }
  if (!options.out.empty())
    ASSAY_TRY(Deliver(options.out, ASSAY_TRY(api.Call(kGetCertificate, {answer.id})).body));
  return Confirm(
      options, ToJson(answer),
      Format("{} is certified as {}, for {} ({}), on {} and {}", options.release, answer.id,
             answer.subject, answer.subject_basis, Plural(std::ssize(answer.runs), "run"),
             Plural(answer.waivers ? std::ssize(*answer.waivers) : 0, "waiver")));
}

Result<ExitCode> List(const TenantFolderOptions& options) {
  return PrintList(ASSAY_TRY(ApiClient(options).Call(kListCertificates, {options.tenant})).items,
                   {"id", "tenant", "release", "subject", "issuedAt", "revokedAt"}, options.json);
}

Result<ExitCode> Get(const GetOptions& options) {
  return Deliver(options.out,
                 ASSAY_TRY(ApiClient(options).Call(kGetCertificate, {options.name})).body);
}

Result<ExitCode> GetRevocations(const OutOptions& options) {
  return Deliver(options.out, ASSAY_TRY(ApiClient(options).Call(kGetRevocations, {})).body);
}

template <const auto& kRoute>
Result<ExitCode> Revoke(const RevokeOptions& options) {
  const auto revoked = ASSAY_TRY(ApiClient(options).Call(kRoute, {{options.name}, options.reason}));
  return Confirm(options, ToJson(revoked), options.name + " is revoked");
}

Result<ExitCode> ListKeys(const FolderOptions& options) {
  return PrintList(ASSAY_TRY(ApiClient(options).Call(kListKeys, {})).items,
                   {"id", "heldIn", "createdAt", "revokedAt"}, options.json);
}

Result<ExitCode> ExportKey(const KeyExportOptions& options) {
  const KeyList keys = ASSAY_TRY(ApiClient(options).Call(kListKeys, {}));
  std::string text;
  for (const KeyInfo& key : keys.items) {
    if (!key.revoked && (options.all || text.empty()))
      text += options.json ? JsonText(ToJson(key)) + "\n" : key.public_key;
  }
  return Deliver(options.out, text);
}

Result<ExitCode> Rotate(const RotateOptions& options) {
  NewKeyRequest request{.reason = options.reason};
  if (!options.file.empty()) {
    request.private_key =
        WithoutByteOrderMark(ASSAY_TRY(AsInputError(ReadFile(options.file, 4096))));
    if (request.private_key.empty())
      return Invalid("{} is empty, and should hold a private key in PEM", options.file);
  }
  const KeyInfo key = ASSAY_TRY(ApiClient(options).Call(kRotateKey, request));
  return Confirm(options, ToJson(key), Format("the key {} signs from now on", key.id));
}

}  // namespace

Commands CertificateCommands() {
  return {
      MakeCommand("certify", "Judge a release by the policy, and sign a certificate if it is met",
                  {"2.14.0 --out certificate.json"}, CertifyRelease),
      {"certificates", "List, fetch or revoke certificates", {"list"}},
      MakeCommand("certificates list", "List certificates, newest first", {""}, List),
      MakeCommand("certificates get", "Print a certificate again",
                  {"cert-5c1e0b7a92d4f311 --out certificate.json"}, Get),
      MakeCommand("certificates revoke", "Revoke a certificate",
                  {"cert-5c1e0b7a92d4f311 --reason 'built from the wrong tag'"},
                  Revoke<kRevokeCertificate>),
      MakeCommand("certificates revocations",
                  "Print a signed list of what is revoked, for `assay verify`",
                  {"--out revoked.json"}, GetRevocations),
      {"key", "Export, rotate or revoke the signing keys", {"export > assay.pem"}},
      MakeCommand("key export", "Print the public key, as PEM",
                  {"> assay.pem", "--all > assay.pem"}, ExportKey),
      MakeCommand("key list", "List the keys, the one that signs first", {""}, ListKeys),
      MakeCommand("key rotate", "Sign with a new key from now on", {"--reason yearly"}, Rotate),
      MakeCommand("key revoke", "Revoke an earlier key, and all that it has signed",
                  {"ID --reason leaked"}, Revoke<kRevokeKey>)};
}

}  // namespace assay
