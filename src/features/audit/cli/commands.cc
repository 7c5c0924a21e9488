// The chain is checked here, so that a server's own word is not needed.

#include "base/text.h"
#include "cli/api_client.h"
#include "cli/confirm.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/audit/api.h"
#include "features/audit/rules/chain.h"
#include "features/certification/api.h"
#include "features/certification/cli/signed_files.h"
#include "features/certification/envelope.h"
#include "features/registry.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

struct ListOptions : CommonOptions {
  std::string search;

  Arguments Declare() override {
    return {{"--search WORDS", &search, "Only the rows that hold each word"},
            TenantArgument(),
            SuiteFileArgument()};
  }
};

struct VerifyOptions : CommonOptions {
  std::string file;
  std::vector<std::string> files;
  std::vector<std::string> keys;

  Arguments Declare() override {
    return {{"EXPORT", &file, "An exported log, to check offline (the stored one)"},
            {"--checkpoint FILE", &files, "An earlier export, which the log must still agree with"},
            {"--key PEM", &keys, "The public keys to trust (the installation's own)"},
            SuiteFileArgument()};
  }
};

struct ExportOptions : CommonOptions {
  std::string out;
  bool checkpoint_only = false;

  Arguments Declare() override {
    return {OutArgument(out),
            {"--checkpoint-only", &checkpoint_only, "Leave out the rows"},
            SuiteFileArgument()};
  }
};

// Its entries are either fetched or read from an export.
struct Log {
  std::vector<AuditRow> fetched;
  std::vector<std::string> lines;  // Each is decoded as it is checked, so the first fault is named.
  std::vector<std::string> envelopes;  // Of checkpoints, each as a line of JSON.
  std::int64_t last_number = 0;

  [[nodiscard]] std::int64_t rows() const { return std::ssize(fetched) + std::ssize(lines); }
};

Result<std::vector<AuditRow>> FetchEntries(ApiClient& api, AuditPageQuery query) {
  std::vector<AuditRow> rows;
  while (true) {
    AuditPage page = ASSAY_TRY(api.Call(kListAudit, query));
    std::ranges::move(page.items, std::back_inserter(rows));
    if (!page.next_cursor) return rows;
    query.cursor = *page.next_cursor;
  }
}

// Fills `keys` if it is empty. The head is asked for first, since the log may grow meanwhile.
Result<Log> FetchLog(ApiClient& api, std::vector<std::string>& keys) {
  if (keys.empty()) {
    const KeyList listed = ASSAY_TRY(api.Call(kListKeys, {}));
    for (const KeyInfo& key : listed.items) keys.push_back(key.public_key);
  }
  const AuditHead head = ASSAY_TRY(api.Call(kGetCheckpoint, {}));
  Log log{.last_number = head.last_number};
  log.fetched = ASSAY_TRY(FetchEntries(api, {}));
  if (!head.checkpoint.is_null()) log.envelopes.push_back(JsonText(head.checkpoint));
  return log;
}

Result<Log> ReadExport(const std::string& file) {
  const std::string text = ASSAY_TRY(ReadSignedFile(file));
  Log log;
  for (int number = 0; const std::string_view line : Split(text, '\n')) {
    ++number;
    if (Trim(line).empty()) continue;
    const Result<json::value> item = ParseJson(line);
    if (!item) return Invalid("{}:{}: {}", file, number, item.error().message);
    if (ValueAt(*item, "payload").is_null()) {
      log.lines.emplace_back(line);
    } else {
      log.envelopes.emplace_back(line);
    }
  }
  return log;
}

// Returns the last row that a signature covers.
Result<std::int64_t> CheckLog(const Log& log, const std::vector<std::string>& keys) {
  std::vector<Checkpoint> checkpoints;
  std::int64_t signed_up_to = 0;
  for (const std::string& envelope : log.envelopes) {
    const Result<Opened> opened = OpenEnvelope(envelope, kCheckpointPayload, keys);
    if (!opened) return Invalid("a checkpoint does not hold: {}", opened.error().message);
    signed_up_to =
        std::max(signed_up_to,
                 checkpoints.emplace_back(ASSAY_TRY(Decode<Checkpoint>(opened->payload))).number);
  }
  checkpoints.push_back({.number = log.last_number});
  AuditChain chain(std::move(checkpoints));
  for (const AuditEntry& entry : log.fetched) ASSAY_TRY(chain.Add(entry));
  for (const std::string& line : log.lines)
    ASSAY_TRY(chain.Add(ASSAY_TRY(Decode<AuditEntry>(line))));
  ASSAY_TRY(chain.End());
  return signed_up_to;
}

Result<ExitCode> List(const ListOptions& options) {
  ApiClient api(options);
  std::vector<AuditRow> rows = ASSAY_TRY(FetchEntries(api, {options.tenant, options.search}));
  for (AuditRow& row : rows) {
    if (!options.json && !row.subject_name.empty())
      row.subject = Format("{} ({})", row.subject_name, row.subject);
  }
  return PrintList(rows, {"number", "time", "actor", "tenant", "action", "subject", "reason"},
                   options.json);
}

Result<ExitCode> Verify(const VerifyOptions& options) {
  std::vector<std::string> keys = ASSAY_TRY(ReadPublicKeys(options.keys));
  if (!options.file.empty() && keys.empty())
    return Invalid("an exported log is checked against a --key");
  Log log;
  if (options.file.empty()) {
    ApiClient api(options);
    log = ASSAY_TRY(FetchLog(api, keys));
  } else {
    log = ASSAY_TRY(ReadExport(options.file));
  }
  for (const std::string& file : options.files) {
    const std::vector<std::string> envelopes = ASSAY_TRY(ReadExport(file)).envelopes;
    if (envelopes.empty())
      return Invalid("{} holds no checkpoint; `assay audit export` ends with one", file);
    log.envelopes.insert(log.envelopes.end(), envelopes.begin(), envelopes.end());
  }
  Result<std::int64_t> signed_up_to = CheckLog(log, keys);
  if (signed_up_to && !options.file.empty() &&
      (log.envelopes.empty() || *signed_up_to < log.rows())) {
    signed_up_to = Invalid("row {} is covered by no checkpoint, and an export ends with one",
                           *signed_up_to + 1);
  }
  if (!signed_up_to) {
    Confirm(options, json::object{{"verified", false}, {"reason", signed_up_to.error().message}},
            "not verified: " + signed_up_to.error().message);
    return ExitCode::kFailed;
  }
  return Confirm(
      options,
      json::object{{"verified", true}, {"rows", log.rows()}, {"signedUpTo", *signed_up_to}},
      Format("verified: {} in one chain, of which a signed checkpoint covers {}",
             Plural(log.rows(), "row"), *signed_up_to));
}

Result<ExitCode> Export(const ExportOptions& options) {
  ApiClient api(options);
  std::vector<std::string> keys;
  const Log log = ASSAY_TRY(FetchLog(api, keys));
  if (const auto sound = CheckLog(log, keys); !sound) {
    Console::Err().Line(PrintableLine("the log does not verify, so no checkpoint is signed: " +
                                      sound.error().message));
    return ExitCode::kFailed;
  }
  std::string text;
  if (!options.checkpoint_only) {
    for (const AuditEntry& entry : log.fetched) text += Encode(entry) + "\n";
  }
  text += ASSAY_TRY(api.Call(kSignCheckpoint, {log.rows()})).body;
  return Deliver(options.out, text);
}

}  // namespace

Commands AuditCommands() {
  return {{"audit",
           "Read, check or export the log of who changed what",
           {"list", "export --out audit.jsonl"}},
          MakeCommand("audit list", "List the log, oldest first",
                      {"", "--search 'token.trust deploy-bot'"}, List),
          MakeCommand("audit verify", "Check the chain of hashes, and the checkpoints",
                      {"--checkpoint last-month.jsonl", "audit.jsonl --key assay.pem"}, Verify),
          MakeCommand("audit export", "Print the log as JSON lines, and a signed checkpoint last",
                      {"--out audit.jsonl"}, Export)};
}

}  // namespace assay
