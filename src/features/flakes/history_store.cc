#include "features/flakes/history_store.h"

#include <set>

#include "base/enum_names.h"
#include "base/text.h"
#include "schema/serialize.h"

namespace assay {
namespace {

// Each query takes the tenant, the suite, the repository, the first run and perhaps a test.
constexpr std::string_view kInSuite =
    "tenant = ?1 AND suite = ?2 AND repository = ?3 AND key >= ?4";
// `+ 0` leaves the planner to choose its index by the other conditions.
constexpr std::string_view kInSuiteByEnd =
    "tenant = ?1 AND suite = ?2 AND repository = ?3 AND key + 0 >= ?4";
// A reused result says nothing new of a test.
constexpr std::string_view kOfTest =
    "name = (SELECT key FROM names WHERE name = ?5) AND reused_from IS NULL";
// As the index troubled_results has it.
constexpr std::string_view kTroubled = "(cause = 'test' OR reran = 1)";

constexpr std::string_view kColumns =
    "run, sequence, unit, occurrence, outcome, cause, after_interruption, reran, shard_attempt, "
    "duration_us, CASE WHEN cause = 'test' THEN (SELECT blame FROM result_texts WHERE run = "
    "results.run AND sequence = results.sequence) END";

// Reads kColumns.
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
    past.result.blame.emplace() = Decode<FailureIdentity>(blame).value_or(FailureIdentity());
  return past;
}

// An ORDER BY would tempt the planner to read each run whole.
void PutInOrder(std::vector<PastResult>& results) {
  std::ranges::sort(results, {}, [](const PastResult& past) {
    return std::pair(past.run, past.result.sequence);
  });
}

}  // namespace

Result<std::vector<std::string>> HistoryStore::TroubledTests() {
  return database_.All(
      Format("SELECT (SELECT name FROM names WHERE key = troubled.name) FROM (SELECT DISTINCT name "
             "FROM results WHERE run IN (SELECT key FROM runs WHERE {}) AND {}) AS troubled "
             "ORDER BY troubled.name",
             kInSuite, kTroubled),
      {suite_.tenant, suite_.name, suite_.repository, from_run_}, &Row::Text);
}

Result<std::vector<PastResult>> HistoryStore::ResultsOf(const std::string& test) {
  std::vector<PastResult> results = ASSAY_TRY(database_.All(
      Format("SELECT {} FROM results WHERE run IN (SELECT key FROM runs WHERE {}) AND {}", kColumns,
             kInSuite, kOfTest),
      {suite_.tenant, suite_.name, suite_.repository, from_run_, test}, PastResultFrom));
  PutInOrder(results);
  return results;
}

Result<std::map<std::string, TestPast>> HistoryStore::PastOf(std::span<const std::string> tests) {
  std::map<std::string, TestPast> by_test;
  std::map<std::int64_t, TestPast*> by_key;
  ASSAY_TRY(database_.ForRows("SELECT name, key FROM names WHERE name IN ({rows})", 1,
                              Database::Values(tests.begin(), tests.end()), [&](Row& row) {
                                TestPast& past = by_test[row.Text()];
                                by_key[row.Integer()] = &past;
                              }));
  if (by_key.empty()) return by_test;
  const std::int64_t most_passes = kPassesPerLookup * std::ssize(by_key);
  Database::Values values = {suite_.tenant, suite_.name, suite_.repository, from_run_, most_passes};
  std::vector<std::int64_t> keys;
  std::vector<std::string> marks;
  for (const auto& [key, past] : by_key) {
    values.emplace_back(keys.emplace_back(key));
    marks.push_back(Format("?{}", values.size()));
  }

  // 1. Whole results, for the runs that are not worth unpacking and for a test's troubled ones.
  std::set<std::pair<std::int64_t, std::int64_t>> read_whole;  // Runs and names.
  const std::string runs_by_packing = Format(
      "SELECT key FROM runs WHERE {} AND (SELECT count(*) FROM packed_passes WHERE run = runs.key "
      "AND passes <= ?5)",
      kInSuite);
  const std::string names = Join(marks, ", ");
  for (const std::string& condition :
       {Format("run IN ({} = 0) AND name IN ({}) AND reused_from IS NULL", runs_by_packing, names),
        Format("(run, name) IN (SELECT run, name FROM results WHERE run IN ({} > 0) AND {} AND "
               "name + 0 IN ({}))",
               runs_by_packing, kTroubled, names)}) {
    ASSAY_TRY(database_.Query(Format("SELECT name, {} FROM results WHERE {}", kColumns, condition),
                              values, [&](Row& row) {
                                const std::int64_t key = row.Integer();
                                auto& results = by_key.at(key)->results;
                                read_whole.emplace(results.emplace_back(PastResultFrom(row)).run,
                                                   key);
                              }));
  }
  for (auto& [test, past] : by_test) PutInOrder(past.results);

  // 2. Passes, for the rest.
  ASSAY_TRY(database_.Query(
      Format("SELECT run, packed FROM packed_passes WHERE run IN (SELECT key FROM runs WHERE {}) "
             "AND passes <= ?5",
             kInSuite),
      {suite_.tenant, suite_.name, suite_.repository, from_run_, most_passes}, [&](Row& row) {
        const std::int64_t run = row.Integer();
        for (const PackedPass& pass : UnpackPasses(row.View(), keys)) {
          if (!read_whole.contains({run, pass.name}))
            by_key.at(pass.name)->passes.push_back({run, pass.occurrence, pass.shard_attempt});
        }
      }));
  return by_test;
}

Result<std::map<std::pair<std::int64_t, int>, AttemptPlace>> HistoryStore::Places() {
  std::map<std::pair<std::int64_t, int>, AttemptPlace> places;
  ASSAY_TRY(database_.Query(
      Format("SELECT run, number, node, cluster FROM shard_attempts WHERE run IN (SELECT key FROM "
             "runs WHERE {})",
             kInSuite),
      {suite_.tenant, suite_.name, suite_.repository, from_run_}, [&](Row& row) {
        AttemptPlace& place = places[{row.Integer(), row.Int()}];
        place = {.node = row.Text(), .cluster = row.Text()};
      }));
  return places;
}

Result<std::vector<std::string>> HistoryStore::FailedIn(const std::string& test,
                                                        std::int64_t limit) {
  return database_.All(
      Format("SELECT id FROM runs WHERE {} AND (SELECT count(*) FROM results WHERE run = runs.key "
             "AND {} AND {} AND outcome = 'failed') > 0 ORDER BY key DESC LIMIT ?6",
             kInSuite, kOfTest, kTroubled),
      {suite_.tenant, suite_.name, suite_.repository, from_run_, test, limit}, &Row::Text);
}

Result<std::int64_t> HistoryStore::CleanRuns(const std::string& test) {
  // By the time of their end, since an import may be stored long after it ran. Going back from the
  // newest, it stops at the first.
  const std::string failures = Format(
      "SELECT coalesce(ended, ?6) FROM runs WHERE {} AND (SELECT count(*) FROM results WHERE "
      "run = runs.key AND {} AND {}) > 0",
      kInSuiteByEnd, kOfTest, kTroubled);
  const std::string last_failure = Format(
      "coalesce(({0} AND verdict IS NULL LIMIT 1), ({0} AND ended IS NOT NULL ORDER BY ended DESC "
      "LIMIT 1), 0)",
      failures);
  return ASSAY_TRY(database_.Scalar(
                       Format("SELECT count(DISTINCT run) FROM results WHERE run IN (SELECT key "
                              "FROM runs WHERE {} AND ended > {}) AND {} AND outcome = 'passed'",
                              kInSuiteByEnd, last_failure, kOfTest),
                       {suite_.tenant, suite_.name, suite_.repository, from_run_, test, INT64_MAX}))
      .value_or(0);
}

}  // namespace assay
