// Store's calls that read what a run has recorded. Names are fetched by subqueries, which no
// planner can turn into a pass over all names.
#include <algorithm>

#include "base/text.h"
#include "schema/serialize.h"
#include "sql/decoded.h"
#include "store/store.h"

namespace assay {
namespace {

PlannedUnit UnitFrom(Row& row) {
  return {.id = row.Text(),
          .file = row.Text(),
          .occurrence = row.Int(),
          .group = static_cast<UnitIndex>(row.Integer()),
          .estimate = Duration(row.Integer()),
          .guessed = row.Flag(),
          .exclusive = row.Flag(),
          .selected = row.Flag(),
          .reason = static_cast<RunReason>(row.Int()),
          .why = row.Text()};
}

InterruptedUnit InterruptedUnitFrom(Row& row) {
  return {.unit = static_cast<UnitIndex>(row.Integer()),
          .shard_attempt = row.Int(),
          .cause = FromName<Cause>(row.View()).value_or(Cause::kPlatform),
          .message = row.Text()};
}

TestResult ResultFrom(Row& row) {
  return {.sequence = row.Integer(),
          .unit = static_cast<UnitIndex>(row.Integer()),
          .test = row.Text(),
          .occurrence = row.Int(),
          .attempt = row.Int(),
          .outcome = FromName<Outcome>(row.View()).value_or(Outcome::kFailed),
          .cause = FromName<Cause>(row.View()),
          .previous_cause = FromName<Cause>(row.View()),
          .after_interruption = row.Flag(),
          .reran = row.Flag(),
          .shard_attempt = row.Int(),
          .shard = row.Int(),
          .duration = Duration(row.Integer()),
          .reused_from = row.Text()};
}

Result<> AddTexts(Database& database, std::int64_t run, std::vector<TestResult>& results) {
  return database.Query(
      "SELECT sequence, message, reproduce, blame FROM result_texts "
      "WHERE run = ? AND sequence BETWEEN ? AND ?",
      {run, results.front().sequence, results.back().sequence}, [&](Row& row) {
        const std::int64_t sequence = row.Integer();
        const auto result = std::ranges::lower_bound(results, sequence, {}, &TestResult::sequence);
        if (result->sequence != sequence) return;
        result->message = row.Text();
        result->reproduce = row.Text();
        if (const std::string_view blame = row.View(); !blame.empty())
          result->blame.emplace() = Decode<FailureIdentity>(blame).value_or(FailureIdentity());
      });
}

Result<> AddShardsAndNodes(Database& database, std::int64_t run, std::vector<TestResult>& results) {
  std::map<int, std::pair<int, std::string>> places;
  ASSAY_TRY(database.Query("SELECT number, shard, node FROM shard_attempts WHERE run = ?", {run},
                           [&](Row& row) {
                             auto& place = places[row.Int()];
                             place = {row.Int(), row.Text()};
                           }));
  for (TestResult& result : results) {
    const auto& [shard, node] = places[result.shard_attempt];
    if (result.shard < 0) result.shard = shard;
    result.node = node;
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> Store::GetJournal(const std::string& run_id) {
  std::vector<std::string> entries;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) {
    return database_->Query("SELECT entry FROM journal WHERE run = ? ORDER BY revision", {run},
                            [&](Row& row) { entries.push_back(row.Text()); });
  }));
  return entries;
}

Result<std::vector<PlannedUnit>> Store::GetUnits(const std::string& run_id) {
  std::vector<PlannedUnit> units;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) {
    return database_->Query(
        "SELECT (SELECT name FROM names WHERE key = units.name), "
        "(SELECT name FROM names WHERE key = units.file), occurrence, first_in_group, "
        "estimate_us, guessed, runs_alone, selected, coalesce(reason, 0), "
        "(SELECT name FROM names WHERE key = units.why) FROM units WHERE run = ? ORDER BY position",
        {run}, [&](Row& row) { units.push_back(UnitFrom(row)); });
  }));
  return units;
}

Result<std::vector<ShardAttempt>> Store::GetAttempts(const std::string& run_id) {
  std::vector<ShardAttempt> attempts;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) -> Result<> {
    attempts = ASSAY_TRY(AllDecoded<ShardAttempt>(
        *database_, "SELECT record FROM shard_attempts WHERE run = ? ORDER BY number", {run}));
    return {};
  }));
  return attempts;
}

Result<std::vector<InterruptedUnit>> Store::GetInterruptedUnits(const std::string& run_id) {
  std::vector<InterruptedUnit> interrupted_units;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) {
    return database_->Query(
        "SELECT unit, shard_attempt, cause, message FROM setbacks WHERE run = ? "
        "ORDER BY shard_attempt, unit",
        {run}, [&](Row& row) { interrupted_units.push_back(InterruptedUnitFrom(row)); });
  }));
  return interrupted_units;
}

Result<std::vector<TestResult>> Store::GetResults(const std::string& run_id, ResultRange range) {
  std::vector<TestResult> results;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) -> Result<> {
    Database::Values values = {run, range.after, RowLimit(range.limit)};
    // For a few tests, `+ 0` keeps the planner from reading the whole run in order.
    std::string_view which = "sequence > ?2 ORDER BY sequence";
    if (!range.test.empty()) {
      values.emplace_back(range.test);
      which =
          "name = (SELECT key FROM names WHERE name = ?4) AND sequence + 0 > ?2 "
          "ORDER BY sequence + 0";
    } else if (range.eventful) {
      which =
          "name IN (SELECT name FROM results WHERE run = ?1 AND (outcome = 'failed' OR reran = 1)) "
          "AND sequence + 0 > ?2 ORDER BY sequence + 0";
    }
    results = ASSAY_TRY(database_->All(
        Format("SELECT sequence, unit, (SELECT name FROM names WHERE key = results.name), "
               "occurrence, attempt, outcome, cause, previous_cause, after_interruption, reran, "
               "shard_attempt, coalesce(shard, -1), duration_us, reused_from FROM results "
               "WHERE run = ?1 AND {} "
               "LIMIT ?3",
               which),
        values, ResultFrom));
    if (results.empty()) return {};
    ASSAY_TRY(AddTexts(*database_, run, results));
    return AddShardsAndNodes(*database_, run, results);
  }));
  return results;
}

Result<std::string> Store::GetOutput(const std::string& run_id, std::int64_t sequence) {
  std::string output;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) {
    return database_->Query("SELECT output FROM result_texts WHERE run = ? AND sequence = ?",
                            {run, sequence}, [&](Row& row) { output = row.Text(); });
  }));
  return output;
}

Result<std::map<std::string, std::int64_t>> Store::CountByNode(const std::string& run_id) {
  std::map<std::string, std::int64_t> counts;
  ASSAY_TRY(ReadRun(run_id, [&](std::int64_t run) {
    return database_->Query(
        "SELECT (SELECT node FROM shard_attempts WHERE run = ?1 AND number = shard_attempt), "
        "count(*) FROM results WHERE run = ?1 GROUP BY shard_attempt",
        {run}, [&](Row& row) {
          std::int64_t& count = counts[row.Text()];
          count += row.Integer();
        });
  }));
  return counts;
}

Result<std::string> Store::FileOf(const std::string& run_id, UnitIndex unit) {
  return ASSAY_TRY(
             database_->One("SELECT (SELECT name FROM names WHERE key = units.file) FROM units "
                            "WHERE run = (SELECT key FROM runs WHERE id = ?) AND position = ?",
                            {run_id, unit}, &Row::Text))
      .value_or("");
}

Result<History> Store::GetHistory(const SuiteId& suite) {
  History history;
  ASSAY_TRY(database_->Query(
      "SELECT (SELECT name FROM names WHERE key = unit_timings.name), samples_us FROM unit_timings "
      "WHERE tenant = ? AND repository = ? AND suite = ?",
      {suite.tenant, suite.repository, suite.name}, [&](Row& row) {
        std::vector<Duration>& samples = history[row.Text()];
        for (const std::string_view sample : Split(row.View(), ' ')) {
          if (const auto count = ParseInteger(sample)) samples.emplace_back(*count);
        }
      }));
  return history;
}

}  // namespace assay
