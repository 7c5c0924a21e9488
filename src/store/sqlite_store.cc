#include "store/sqlite_store.h"

#include "base/text.h"
#include "model/wire.h"
#include "store/migrations.h"
#include "store/sqlite.h"

namespace assay {
namespace {

using Row = Sqlite::Row;

template <NamedEnum E>
Sqlite::Value NameOrNull(const std::optional<E>& value) {
  return value ? Sqlite::Value(Name(*value)) : nullptr;
}

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(std::unique_ptr<Sqlite> database) : db_(std::move(database)) {}

  Result<bool> CreateRun(const Run& run) override {
    return ASSAY_TRY(db_->Scalar("INSERT INTO runs (id, suite, record) VALUES (?, ?, ?) "
                                 "ON CONFLICT DO NOTHING RETURNING key",
                                 {run.id, run.suite.name, Encode(run)}))
        .has_value();
  }

  Result<> Commit(const Run& run, const RunChanges& changes) override {
    return db_->Write([&]() -> Result<> {
      const std::int64_t key = ASSAY_TRY(KeyOf(run.id));
      const auto updated = ASSAY_TRY(db_->Scalar(
          "UPDATE runs SET verdict = ?, record = ? WHERE key = ? AND verdict IS NULL RETURNING key",
          {NameOrNull(run.verdict), Encode(run), key}));
      if (!updated) return Invalid("run {} has ended, and cannot change", run.id);
      if (changes.plan != nullptr) ASSAY_TRY(PutPlan(key, *changes.plan));
      for (const ShardAttempt& attempt : changes.attempts) ASSAY_TRY(PutAttempt(key, attempt));
      for (const TestResult& result : changes.results) ASSAY_TRY(PutResult(key, result));
      for (const Setback& setback : changes.setbacks) {
        ASSAY_TRY(db_->Query("INSERT INTO setbacks VALUES (?, ?, ?, ?)",
                             {key, setback.shard_attempt, setback.unit, Name(setback.cause)}));
      }
      for (const Timing& timing : changes.timings) ASSAY_TRY(PutTiming(run, timing));
      return {};
    });
  }

  Result<std::optional<std::string>> Admit(const Run& run, const ShardAttempt& attempt,
                                           const AdmissionCheck& check) override {
    std::optional<std::string> reason;
    ASSAY_TRY(db_->Write([&]() -> Result<> {
      Resources used;
      ASSAY_TRY(db_->Query(
          "SELECT sum(milli_cpu), sum(memory_bytes) FROM shard_attempts WHERE live", {},
          [&](Row& row) { used = {.milli_cpu = row.Integer(), .memory_bytes = row.Integer()}; }));
      reason = check(used);
      if (reason) return {};
      return PutAttempt(ASSAY_TRY(KeyOf(run.id)), attempt);
    }));
    return reason;
  }

  Result<> RequestCancel(const std::string& run_id) override {
    return db_->Query("UPDATE runs SET cancel_requested = 1 WHERE id = ?", {run_id});
  }

  Result<bool> CancelRequested(const std::string& run_id) override {
    return ASSAY_TRY(db_->Scalar("SELECT cancel_requested FROM runs WHERE id = ?", {run_id})) == 1;
  }

  Result<> Snapshot(const std::function<Result<>()>& read) override { return db_->Read(read); }

  Result<std::vector<Run>> ListRuns(const RunFilter& filter) override {
    // Three statements, so that each can use its index.
    const char* sql =
        "SELECT record FROM runs WHERE ?1 = '' AND instr(id, ?2) = 1 ORDER BY key DESC LIMIT ?3";
    if (filter.unfinished_only) {
      sql =
          "SELECT record FROM runs WHERE verdict IS NULL AND ?1 IN ('', suite) "
          "AND instr(id, ?2) = 1 ORDER BY key DESC LIMIT ?3";
    } else if (!filter.suite.empty()) {
      sql =
          "SELECT record FROM runs WHERE suite = ?1 AND instr(id, ?2) = 1 ORDER BY key DESC LIMIT "
          "?3";
    }
    return Records<Run>(sql, {filter.suite, filter.id_prefix, filter.limit});
  }

  Result<Run> GetRun(const std::string& run_id) override {
    const std::int64_t key = ASSAY_TRY(KeyOf(run_id));
    return ASSAY_TRY(Records<Run>("SELECT record FROM runs WHERE key = ?", {key})).at(0);
  }

  Result<std::vector<PlannedUnit>> GetUnits(const std::string& run_id) override {
    return RowsOfRun<PlannedUnit>(
        "SELECT n.name, f.name, occurrence, first_in_group, estimate_us, guessed, runs_alone, "
        "selected FROM units u JOIN names n ON n.key = u.name JOIN names f ON f.key = u.file "
        "WHERE run = ? ORDER BY position",
        run_id, [](Row& row) {
          return PlannedUnit{.id = row.Text(),
                             .file = row.Text(),
                             .occurrence = row.Int(),
                             .group = static_cast<UnitIndex>(row.Integer()),
                             .estimate = Duration(row.Integer()),
                             .guessed = row.Flag(),
                             .exclusive = row.Flag(),
                             .selected = row.Flag()};
        });
  }

  Result<std::vector<ShardAttempt>> GetAttempts(const std::string& run_id) override {
    const std::int64_t key = ASSAY_TRY(KeyOf(run_id));
    return Records<ShardAttempt>("SELECT record FROM shard_attempts WHERE run = ? ORDER BY number",
                                 {key});
  }

  Result<std::vector<Setback>> GetSetbacks(const std::string& run_id) override {
    return RowsOfRun<Setback>(
        "SELECT unit, shard_attempt, cause FROM setbacks WHERE run = ? ORDER BY shard_attempt, "
        "unit",
        run_id, [](Row& row) {
          return Setback{.unit = static_cast<UnitIndex>(row.Integer()),
                         .shard_attempt = row.Int(),
                         .cause = FromName<Cause>(row.Text()).value_or(Cause::kPlatform)};
        });
  }

  Result<std::vector<TestResult>> GetResults(const std::string& run_id) override {
    const std::vector<ShardAttempt> attempts = ASSAY_TRY(GetAttempts(run_id));
    return RowsOfRun<TestResult>(
        "SELECT sequence, unit, n.name, occurrence, attempt, outcome, cause, previous_cause, "
        "after_interruption, reran, shard_attempt, duration_us, message, reproduce "
        "FROM results r JOIN names n ON n.key = r.name LEFT JOIN result_texts USING (run, "
        "sequence) "
        "WHERE run = ? ORDER BY sequence",
        run_id, [&](Row& row) {
          TestResult result{.sequence = row.Integer(),
                            .unit = static_cast<UnitIndex>(row.Integer()),
                            .test = row.Text(),
                            .occurrence = row.Int(),
                            .attempt = row.Int(),
                            .outcome = FromName<Outcome>(row.Text()).value_or(Outcome::kFailed),
                            .cause = FromName<Cause>(row.Text()),
                            .previous_cause = FromName<Cause>(row.Text()),
                            .after_interruption = row.Flag(),
                            .reran = row.Flag(),
                            .shard_attempt = row.Int(),
                            .duration = Duration(row.Integer()),
                            .message = row.Text(),
                            .reproduce = row.Text()};
          const ShardAttempt& attempt = attempts.at(result.shard_attempt - 1);
          result.shard = attempt.shard;
          result.node = attempt.node;
          return result;
        });
  }

  Result<std::string> GetOutput(const std::string& run_id, std::int64_t sequence) override {
    const std::int64_t key = ASSAY_TRY(KeyOf(run_id));
    std::string output;
    ASSAY_TRY(db_->Query("SELECT output FROM result_texts WHERE run = ? AND sequence = ?",
                         {key, sequence}, [&](Row& row) { output = row.Text(); }));
    return output;
  }

  Result<History> GetHistory(const std::string& tenant, const std::string& suite) override {
    History history;
    ASSAY_TRY(
        db_->Query("SELECT n.name, samples_us FROM timings t JOIN names n ON n.key = t.name "
                   "WHERE tenant = ? AND suite = ?",
                   {tenant, suite}, [&](Row& row) {
                     std::vector<Duration>& samples = history[row.Text()];
                     const std::string text = row.Text();
                     for (const std::string_view sample : Split(text, ' ')) {
                       samples.emplace_back(ParseInteger(sample).value_or(0));
                     }
                   }));
    return history;
  }

 private:
  Result<std::int64_t> KeyOf(const std::string& run_id) {
    const auto key = ASSAY_TRY(db_->Scalar("SELECT key FROM runs WHERE id = ?", {run_id}));
    if (key) return *key;
    return Fail(ErrorCode::kNotFound, "there is no run '{}'", run_id);
  }

  Result<std::int64_t> Intern(std::string_view name) {
    const auto key = ASSAY_TRY(db_->Scalar("SELECT key FROM names WHERE name = ?", {name}));
    if (key) return *key;
    ASSAY_TRY(db_->Query("INSERT INTO names (name) VALUES (?)", {name}));
    return db_->LastInsertedKey();
  }

  template <typename T>
  Result<std::vector<T>> Records(const char* sql, Sqlite::Values values) {
    std::vector<std::string> texts;
    ASSAY_TRY(db_->Query(sql, values, [&](Row& row) { texts.push_back(row.Text()); }));
    std::vector<T> records;
    records.reserve(texts.size());
    for (const std::string& text : texts) records.push_back(ASSAY_TRY(Decode<T>(text)));
    return records;
  }

  template <typename T>
  Result<std::vector<T>> RowsOfRun(const char* sql, const std::string& run_id,
                                   const std::function<T(Row&)>& read) {
    const std::int64_t key = ASSAY_TRY(KeyOf(run_id));
    std::vector<T> rows;
    ASSAY_TRY(db_->Query(sql, {key}, [&](Row& row) { rows.push_back(read(row)); }));
    return rows;
  }

  Result<> PutPlan(std::int64_t run, const Plan& plan) {
    for (std::int64_t position = 0; const PlannedUnit& unit : plan.units) {
      const std::int64_t name = ASSAY_TRY(Intern(unit.id));
      const std::int64_t file = ASSAY_TRY(Intern(unit.file));
      ASSAY_TRY(db_->Query("INSERT INTO units VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           {run, position++, name, file, unit.occurrence, unit.group,
                            unit.estimate.count(), unit.guessed, unit.exclusive, unit.selected}));
    }
    return {};
  }

  Result<> PutAttempt(std::int64_t run, const ShardAttempt& attempt) {
    return db_->Query("INSERT OR REPLACE INTO shard_attempts VALUES (?, ?, ?, ?, ?, ?)",
                      {run, attempt.number, !attempt.ended, attempt.reserved.milli_cpu,
                       attempt.reserved.memory_bytes, Encode(attempt)});
  }

  Result<> PutResult(std::int64_t run, const TestResult& result) {
    const std::int64_t name = ASSAY_TRY(Intern(result.test));
    ASSAY_TRY(db_->Query(
        "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        {run, result.sequence, result.unit, name, result.occurrence, result.attempt,
         Name(result.outcome), NameOrNull(result.cause), NameOrNull(result.previous_cause),
         result.after_interruption, result.reran, result.shard_attempt, result.duration.count()}));
    if (result.message.empty() && result.reproduce.empty() && result.output.empty()) return {};
    return db_->Query("INSERT INTO result_texts VALUES (?, ?, ?, ?, ?)",
                      {run, result.sequence, result.message, result.reproduce, result.output});
  }

  Result<> PutTiming(const Run& run, const Timing& timing) {
    const std::int64_t name = ASSAY_TRY(Intern(timing.unit));
    std::string samples;
    for (const Duration sample : timing.samples) samples += Format(" {}", sample.count());
    return db_->Query("INSERT OR REPLACE INTO timings VALUES (?, ?, ?, ?)",
                      {run.tenant, run.suite.name, name, Trim(samples)});
  }

  std::unique_ptr<Sqlite> db_;
};

}  // namespace

Result<std::unique_ptr<Store>> OpenSqliteStore(const Path& path) {
  auto database = ASSAY_TRY(Sqlite::Open(path));
  ASSAY_TRY(database->Script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 16000;"
      "PRAGMA cache_size = -32768; PRAGMA foreign_keys = ON"));
  ASSAY_TRY(Migrate(*database));
  return std::make_unique<SqliteStore>(std::move(database));
}

}  // namespace assay
