#include "store/records/history_store.h"

#include "base/enum_names.h"
#include "base/text.h"
#include "model/wire.h"

namespace assay {
namespace {

// Each query takes the tenant, the suite, the first run and perhaps a test.
constexpr std::string_view kInSuite = "tenant = ?1 AND suite = ?2 AND key >= ?3";
// `+ 0` leaves the planner to choose its index by the other conditions.
constexpr std::string_view kInSuiteByEnd = "tenant = ?1 AND suite = ?2 AND key + 0 >= ?3";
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

Result<std::map<std::string, std::vector<PastResult>>> HistoryStore::ResultsOf(
    std::span<const std::string> tests) {
  std::map<std::int64_t, std::string> names;
  ASSAY_TRY(database_.ForRows("SELECT key, name FROM names WHERE name IN ({rows})", 1,
                              Database::Values(tests.begin(), tests.end()), [&](Row& row) {
                                const std::int64_t key = row.Integer();
                                names[key] = row.Text();
                              }));
  std::map<std::string, std::vector<PastResult>> by_test;
  if (names.empty()) return by_test;
  Database::Values values = {tenant_, suite_, from_run_};
  std::vector<std::string> marks;
  std::map<std::int64_t, std::vector<PastResult>*> by_key;
  for (const auto& [key, name] : names) {
    values.emplace_back(key);
    marks.push_back(Format("?{}", values.size()));
    by_key[key] = &by_test[name];
  }
  ASSAY_TRY(database_.Query(
      Format("SELECT name, run, sequence, unit, occurrence, outcome, cause, after_interruption, "
             "reran, shard_attempt, duration_us, CASE WHEN cause = 'test' THEN (SELECT blame FROM "
             "result_texts WHERE run = results.run AND sequence = results.sequence) END "
             "FROM results WHERE run IN (SELECT key FROM runs WHERE {}) AND name IN ({})",
             kInSuite, Join(marks, ", ")),
      values, [&](Row& row) {
        std::vector<PastResult>& results = *by_key.at(row.Integer());
        results.push_back(PastResultFrom(row));
      }));
  // An ORDER BY would tempt the planner to read each run whole.
  const auto place = [](const PastResult& past) {
    return std::pair(past.run, past.result.sequence);
  };
  for (auto& [test, results] : by_test) {
    if (!std::ranges::is_sorted(results, {}, place)) std::ranges::sort(results, {}, place);
  }
  return by_test;
}

Result<std::map<std::pair<std::int64_t, int>, AttemptPlace>> HistoryStore::Places() {
  std::map<std::pair<std::int64_t, int>, AttemptPlace> places;
  ASSAY_TRY(database_.Query(
      Format("SELECT run, number, node, cluster FROM shard_attempts WHERE run IN (SELECT key FROM "
             "runs WHERE {})",
             kInSuite),
      {tenant_, suite_, from_run_}, [&](Row& row) {
        AttemptPlace& place = places[{row.Integer(), row.Int()}];
        place = {.node = row.Text(), .cluster = row.Text()};
      }));
  return places;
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
  // By the time of their end, since an import may be stored long after it ran. Going back from the
  // newest, it stops at the first.
  const std::string failures = Format(
      "SELECT coalesce(ended, ?5) FROM runs WHERE {} AND (SELECT count(*) FROM results WHERE "
      "run = runs.key AND {} AND {}) > 0",
      kInSuiteByEnd, kOfTest, kTroubled);
  const Database::Values values = {tenant_, suite_, from_run_, test, INT64_MAX};
  if (ASSAY_TRY(database_.Scalar(failures + " AND verdict IS NULL LIMIT 1", values))) return 0;
  const auto last_failure = ASSAY_TRY(
      database_.Scalar(failures + " AND ended IS NOT NULL ORDER BY ended DESC LIMIT 1", values));
  return ASSAY_TRY(database_.Scalar(
                       Format("SELECT count(DISTINCT run) FROM results WHERE run IN (SELECT key "
                              "FROM runs WHERE {} AND ended > ?5) AND {} AND outcome = 'passed'",
                              kInSuiteByEnd, kOfTest),
                       {tenant_, suite_, from_run_, test, last_failure.value_or(0)}))
      .value_or(0);
}

}  // namespace assay
