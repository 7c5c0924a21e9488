// Store's calls that follow tests across runs. Nothing is rolled up for them, so recording a run
// costs the same however long the history is.

#include "store/store.h"

namespace assay {

Result<> Store::ForTroubledTests(const std::string& tenant, const std::string& suite,
                                 std::int64_t from_run,
                                 const std::function<void(const Sighting&)>& each) {
  const std::string_view runs =
      "(SELECT key FROM runs WHERE tenant = ?1 AND suite = ?2 AND key >= ?3)";
  return database_->Query(
      Format("SELECT run, sequence, name, occurrence, outcome, reran, shard_attempt, duration_us "
             "FROM results "
             "WHERE run IN {0} AND (outcome = 'passed' OR cause = 'test') AND name + 0 IN "
             "(SELECT name FROM results WHERE run IN {0} AND (cause = 'test' OR reran = 1)) ORDER "
             "BY run, sequence",
             runs),
      {tenant, suite, from_run}, [&](Row& row) {
        each({.run = row.Integer(),
              .sequence = row.Integer(),
              .test = row.Integer(),
              .occurrence = row.Int(),
              .failed = row.View() == "failed",
              .reran = row.Flag(),
              .shard_attempt = row.Int(),
              .duration = Duration(row.Integer())});
      });
}

Result<std::optional<std::pair<std::string, std::int64_t>>> Store::LastFailure(
    const std::string& tenant, const std::string& suite, const std::string& test) {
  return database_->One(
      "SELECT runs.id, sequence FROM runs JOIN results ON run = runs.key WHERE tenant = ? AND "
      "suite = ? "
      "AND name = (SELECT key FROM names WHERE name = ?) AND (cause = 'test' OR reran = 1) AND "
      "outcome = 'failed' "
      "ORDER BY runs.key DESC, sequence DESC LIMIT 1",
      {tenant, suite, test},
      [](Row& row) { return std::pair<std::string, std::int64_t>{row.Text(), row.Integer()}; });
}

Result<std::string> Store::FileOf(const std::string& run_id, UnitIndex unit) {
  return ASSAY_TRY(database_->One("SELECT (SELECT name FROM names WHERE key = units.file) FROM "
                                  "units WHERE run = ? AND position = ?",
                                  {ASSAY_TRY(NumberOf(run_id)), unit}, &Row::Text))
      .value_or("");
}

Result<> Store::KeepUntil(const std::string& run_id, TimePoint time) {
  return database_->Execute("UPDATE runs SET keep_until = ?1 WHERE id = ?2 AND keep_until < ?1",
                            {Microseconds(time), run_id});
}

}  // namespace assay
