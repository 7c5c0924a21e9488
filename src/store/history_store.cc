#include "store/history_store.h"

#include "base/enum_names.h"
#include "model/wire.h"

namespace assay {
namespace {

// Each query takes the tenant, the suite, the first run and perhaps a test.
constexpr std::string_view kInSuite = "tenant = ?1 AND suite = ?2 AND key >= ?3";
constexpr std::string_view kOfTest = "name = (SELECT key FROM names WHERE name = ?4)";
// As the index troubled_results has it.
constexpr std::string_view kTroubled = "(cause = 'test' OR reran = 1)";

PastResult PastResultFrom(Row& row) {
  PastResult past{.run = row.Integer(),
                  .result = {.sequence = row.Integer(),
                             .unit = static_cast<UnitIndex>(row.Integer()),
                             .occurrence = row.Int(),
                             .outcome = FromName<Outcome>(row.View()).value_or(Outcome::kFailed),
                             .cause = FromName<Cause>(row.View()),
                             .after_interruption = row.Flag(),
                             .reran = row.Flag(),
                             .shard_attempt = row.Int(),
                             .duration = Duration(row.Integer())}};
  if (const std::string_view blame = row.View(); !blame.empty())
    past.result.blame.emplace() = Decode<Blame>(blame).value_or(Blame());
  return past;
}

}  // namespace

Result<std::vector<std::string>> HistoryStore::TroubledTests() {
  return database_.All(
      Format("SELECT (SELECT name FROM names WHERE key = troubled.name) FROM (SELECT DISTINCT name "
             "FROM results WHERE run IN (SELECT key FROM runs WHERE {}) AND {}) AS troubled "
             "ORDER BY troubled.name",
             kInSuite, kTroubled),
      {tenant_, suite_, from_run_}, &Row::Text);
}

Result<std::vector<PastResult>> HistoryStore::ResultsOf(const std::string& test) {
  std::vector<PastResult> results = ASSAY_TRY(database_.All(
      Format("SELECT run, sequence, unit, occurrence, outcome, cause, after_interruption, reran, "
             "shard_attempt, duration_us, CASE WHEN cause = 'test' THEN (SELECT blame FROM "
             "result_texts WHERE run = results.run AND sequence = results.sequence) END "
             "FROM results WHERE run IN (SELECT key FROM runs WHERE {}) AND {}",
             kInSuite, kOfTest),
      {tenant_, suite_, from_run_, test}, PastResultFrom));
  // An ORDER BY would tempt the planner to read each run whole.
  std::ranges::sort(results, {}, [](const PastResult& past) {
    return std::pair(past.run, past.result.sequence);
  });
  return results;
}

Result<std::map<std::pair<std::int64_t, int>, ShardAttempt>> HistoryStore::Attempts() {
  std::map<std::pair<std::int64_t, int>, ShardAttempt> attempts;
  ASSAY_TRY(database_.Query(
      Format("SELECT run, number, record FROM shard_attempts WHERE run IN (SELECT key FROM runs "
             "WHERE {})",
             kInSuite),
      {tenant_, suite_, from_run_}, [&](Row& row) {
        ShardAttempt& attempt = attempts[{row.Integer(), row.Int()}];
        attempt = Decode<ShardAttempt>(row.View()).value_or(ShardAttempt());
      }));
  return attempts;
}

Result<std::optional<std::pair<std::string, std::int64_t>>> HistoryStore::LastFailure(
    const std::string& test) {
  return database_.One(
      Format("SELECT runs.id, sequence FROM runs JOIN results ON run = key WHERE {} AND {} AND {} "
             "AND outcome = 'failed' ORDER BY key DESC, sequence DESC LIMIT 1",
             kInSuite, kOfTest, kTroubled),
      {tenant_, suite_, from_run_, test},
      [](Row& row) { return std::pair<std::string, std::int64_t>{row.Text(), row.Integer()}; });
}

Result<std::int64_t> HistoryStore::CleanRuns(const std::string& test) {
  // By the time of their end, since an import may be stored long after it ran.
  const auto last_failure = ASSAY_TRY(database_.Scalar(
      Format("SELECT max((SELECT coalesce(ended, ?5) FROM runs WHERE key = results.run)) FROM "
             "results WHERE run IN (SELECT key FROM runs WHERE {}) AND {} AND {}",
             kInSuite, kOfTest, kTroubled),
      {tenant_, suite_, from_run_, test, INT64_MAX}));
  return ASSAY_TRY(database_.Scalar(
                       Format("SELECT count(DISTINCT run) FROM results WHERE run IN (SELECT key "
                              "FROM runs WHERE {} AND ended > ?5) AND {} AND outcome = 'passed'",
                              kInSuite, kOfTest),
                       {tenant_, suite_, from_run_, test, last_failure.value_or(0)}))
      .value_or(0);
}

}  // namespace assay
