#include "features/selection/failure_store.h"

#include <bit>
#include <deque>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/text.h"

namespace assay {
namespace {

struct StoredFailures {
  FailureHistory history;
  std::map<std::int64_t, std::string> ids;  // By the name's key.
};

std::vector<SuspectFile> ParseSuspects(std::string_view text) {
  const std::vector<std::string_view> numbers = Split(text, ' ');
  std::vector<SuspectFile> suspects;
  for (std::size_t at = 0; at + 1 < numbers.size(); at += 2) {
    suspects.push_back({.path = static_cast<std::uint32_t>(ParseInteger(numbers[at]).value_or(0)),
                        .per_mille = static_cast<int>(ParseInteger(numbers[at + 1]).value_or(0))});
  }
  return suspects;
}

Result<StoredFailures> LoadFailures(Database& database, const SuiteId& suite) {
  StoredFailures stored;
  ASSAY_TRY(database.Query(
      "SELECT name, (SELECT name FROM names WHERE key = unit_failures.name), outcomes, "
      "duration_us, suspects FROM unit_failures WHERE tenant = ? AND repository = ? AND suite = ?",
      {suite.tenant, suite.repository, suite.name}, [&](Row& row) {
        std::string& id = stored.ids[row.Integer()];
        id = row.Text();
        stored.history[id] = {.outcomes = std::bit_cast<std::uint64_t>(row.Integer()),
                              .duration = Duration(row.Integer()),
                              .suspects = ParseSuspects(row.View())};
      }));
  return stored;
}

// Of the units that have a record or a failed test, by the key of the unit's name. Units that share
// a name count as one. Each query reads one table in its own order, which no planner can get wrong.
Result<std::map<std::int64_t, UnitOutcome>> OutcomesOfNote(
    Database& database, std::int64_t run, const std::map<std::int64_t, std::string>& recorded) {
  std::map<std::int64_t, UnitOutcome> outcomes;
  const auto troubled = ASSAY_TRY(
      database.All("SELECT unit FROM results WHERE run = ? AND (cause = 'test' OR reran = 1)",
                   {run}, &Row::Integer));
  if (troubled.empty() && recorded.empty()) return outcomes;

  const std::unordered_set<std::int64_t> troubled_units(troubled.begin(), troubled.end());
  std::map<std::int64_t, std::int64_t> names;  // By the unit's place.
  ASSAY_TRY(database.Query("SELECT position, name FROM units WHERE run = ?", {run}, [&](Row& row) {
    const std::int64_t unit = row.Integer();
    const std::int64_t name = row.Integer();
    if (recorded.contains(name) || troubled_units.contains(unit)) names[unit] = name;
  }));

  std::set<std::tuple<std::int64_t, std::int64_t, int>> failed;
  ASSAY_TRY(
      database.Query("SELECT unit, name, occurrence, outcome, attempt, duration_us FROM results "
                     "WHERE run = ? AND (outcome = 'passed' OR cause = 'test') "
                     "AND reused_from IS NULL ORDER BY sequence",
                     {run}, [&](Row& row) {
                       const auto unit = names.find(row.Integer());
                       if (unit == names.end()) return;
                       const std::tuple test{unit->second, row.Integer(), row.Int()};
                       if (row.View() == "passed") {
                         failed.erase(test);
                       } else {
                         failed.insert(test);
                       }
                       UnitOutcome& outcome = outcomes[unit->second];
                       if (row.Int() == 1 || outcome.duration == Duration())
                         outcome.duration += Duration(row.Integer());
                     }));
  for (const auto& [unit, test, occurrence] : failed) outcomes[unit].failed = true;
  return outcomes;
}

}  // namespace

Result<FailureHistory> FailureStore::Of(const SuiteId& suite) {
  return ASSAY_TRY(LoadFailures(database_, suite)).history;
}

Result<> FailureStore::Learn(const Run& run, std::int64_t number) {
  // A fixed shard is no test, and a stress run is out to make one fail.
  if (run.dispatch == Dispatch::kStatic || run.repeats > 0) return {};
  const SuiteId suite = run.suite_id();
  StoredFailures stored = ASSAY_TRY(LoadFailures(database_, suite));
  auto noted = ASSAY_TRY(OutcomesOfNote(database_, number, stored.ids));
  Database::Values unnamed;
  for (const auto& [key, outcome] : noted) {
    if (!stored.ids.contains(key)) unnamed.emplace_back(key);
  }
  ASSAY_TRY(database_.ForRows("SELECT key, name FROM names WHERE key IN ({rows})", 1, unnamed,
                              [&](Row& row) {
                                std::string& id = stored.ids[row.Integer()];
                                id = row.Text();
                              }));
  std::vector<UnitOutcome> outcomes;
  for (auto& [key, outcome] : noted) {
    outcome.id = stored.ids[key];
    outcomes.push_back(outcome);
  }
  LearnFromRun(stored.history, outcomes,
               run.change ? run.change->paths : std::vector<std::string>());

  Database::Values rows;
  std::deque<std::string> texts;
  for (const auto& [key, outcome] : noted) {
    const FailureRecord& record = stored.history[outcome.id];
    std::string& suspects = texts.emplace_back();
    for (const SuspectFile& file : record.suspects)
      suspects += Format(" {} {}", file.path, file.per_mille);
    rows.insert(rows.end(), {suite.tenant, suite.repository, suite.name, key,
                             std::bit_cast<std::int64_t>(record.outcomes), record.duration.count(),
                             Trim(suspects)});
  }
  if (rows.empty()) return {};
  ASSAY_TRY(
      database_.ForRows("INSERT INTO unit_failures VALUES {rows} ON CONFLICT (tenant, repository, "
                        "suite, name) DO UPDATE SET "
                        "outcomes = excluded.outcomes, duration_us = excluded.duration_us, "
                        "suspects = excluded.suspects",
                        7, rows));
  return database_.Execute(
      "DELETE FROM unit_failures WHERE tenant = ? AND repository = ? AND suite = ? AND outcomes = "
      "0 AND "
      "suspects = ''",
      {suite.tenant, suite.repository, suite.name});
}

}  // namespace assay
