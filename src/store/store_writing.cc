// Store's calls that write a run.
#include <algorithm>
#include <deque>

#include "base/text.h"
#include "schema/serialize.h"
#include "store/names.h"
#include "store/run_end_hooks.h"
#include "store/store.h"

namespace assay {
namespace {

using Values = Database::Values;

// A plan may have a million units. Only so many are turned into rows at a time.
constexpr std::size_t kSliceItems = 1024;

template <NamedEnum E>
SqlValue NameOrNull(const std::optional<E>& value) {
  return value ? SqlValue(Name(*value)) : nullptr;
}

template <typename T, typename F>
Result<> InSlices(const std::vector<T>& items, F put) {
  for (std::size_t first = 0; first < items.size(); first += kSliceItems) {
    ASSAY_TRY(put(std::span(items).subspan(first, std::min(kSliceItems, items.size() - first))));
  }
  return {};
}

// Estimates the size of the rows, for retention. Logs are counted once they are files, and the
// journal is not counted.
std::int64_t RoughBytes(const RunChanges& changes) {
  constexpr std::size_t kRowBytes = 50;
  std::size_t bytes = kRowBytes * (changes.results.size() + changes.interrupted_units.size());
  for (const Plan* section : changes.sections) bytes += kRowBytes * section->units.size();
  for (const TestResult& result : changes.results) {
    bytes += result.message.size() + result.reproduce.size() + result.output.size();
  }
  return static_cast<std::int64_t>(bytes);
}

Result<> PutPlan(Database& database, std::int64_t run, const Plan& plan) {
  std::int64_t position = plan.first;
  Values rows;
  return InSlices(plan.units, [&](std::span<const PlannedUnit> units) -> Result<> {
    std::vector<std::string_view> names;
    for (const PlannedUnit& unit : units) {
      names.insert(names.end(), {unit.id, unit.file});
      if (!unit.why.empty()) names.emplace_back(unit.why);
    }
    const std::vector<std::int64_t> keys = ASSAY_TRY(Intern(database, names));
    rows.clear();
    for (std::size_t index = 0; const PlannedUnit& unit : units) {
      rows.insert(rows.end(), {run, position++, keys[index], keys[index + 1], unit.occurrence,
                               plan.first + unit.group, unit.estimate.count(), unit.guessed,
                               unit.exclusive, unit.selected, int{std::to_underlying(unit.reason)},
                               unit.why.empty() ? SqlValue(nullptr) : keys[index + 2]});
      index += unit.why.empty() ? 2 : 3;
    }
    return database.ForRows("INSERT INTO units VALUES {rows}", 12, rows);
  });
}

Result<> PutAttempt(Database& database, std::int64_t run, const ShardAttempt& attempt) {
  return database.Execute(
      "INSERT INTO shard_attempts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (run, number) DO "
      "UPDATE SET live = excluded.live, milli_cpu = excluded.milli_cpu, "
      "memory_bytes = excluded.memory_bytes, shard = excluded.shard, node = excluded.node, "
      "record = excluded.record, cluster = excluded.cluster",
      {run, attempt.number, !attempt.ended, attempt.reserved.milli_cpu,
       attempt.reserved.memory_bytes, attempt.shard, attempt.node, Encode(attempt),
       attempt.cluster});
}

Result<> PutResults(Database& database, std::int64_t run, std::span<const TestResult> results) {
  constexpr std::size_t kWidth = 15;
  std::vector<std::string_view> names(results.size());
  std::ranges::transform(results, names.begin(), &TestResult::test);
  const std::vector<std::int64_t> keys = ASSAY_TRY(Intern(database, names));
  Values rows;
  rows.reserve(kWidth * results.size());
  Values texts;
  std::deque<std::string> blames;
  for (auto key = keys.begin(); const TestResult& result : results) {
    rows.insert(rows.end(),
                {run, result.sequence, result.unit, *key++, result.occurrence, result.attempt,
                 Name(result.outcome), NameOrNull(result.cause), NameOrNull(result.previous_cause),
                 result.after_interruption, result.reran, result.shard_attempt,
                 result.duration.count(), result.shard,
                 result.reused_from.empty() ? SqlValue(nullptr) : SqlValue(result.reused_from)});
    if (result.message.empty() && result.reproduce.empty() && result.output.empty() &&
        !result.blame)
      continue;
    texts.insert(texts.end(),
                 {run, result.sequence, result.message, result.reproduce, result.output,
                  blames.emplace_back(result.blame ? Encode(*result.blame) : "")});
  }
  ASSAY_TRY(database.ForRows("INSERT INTO results VALUES {rows}", kWidth, rows));
  return database.ForRows("INSERT INTO result_texts VALUES {rows}", 6, texts);
}

Result<> PutInterruptedUnits(Database& database, std::int64_t run,
                             std::span<const InterruptedUnit> interrupted_units) {
  // Several workers of one attempt may lose a unit. The last report is kept.
  std::map<std::pair<int, UnitIndex>, const InterruptedUnit*> latest;
  for (const InterruptedUnit& interrupted_unit : interrupted_units)
    latest[{interrupted_unit.shard_attempt, interrupted_unit.unit}] = &interrupted_unit;
  Values rows;
  for (const auto& [key, interrupted_unit] : latest) {
    rows.insert(rows.end(), {run, key.first, key.second, Name(interrupted_unit->cause),
                             interrupted_unit->message});
  }
  return database.ForRows(
      "INSERT INTO setbacks VALUES {rows} ON CONFLICT (run, shard_attempt, unit) DO UPDATE "
      "SET cause = excluded.cause, message = excluded.message",
      5, rows);
}

Result<> PutTimings(Database& database, const Run& run, std::span<const Timing> timings) {
  std::vector<std::string_view> names(timings.size());
  std::ranges::transform(timings, names.begin(), &Timing::unit);
  const std::vector<std::int64_t> keys = ASSAY_TRY(Intern(database, names));
  // Only the last timing of each name is kept: PostgreSQL lets no statement change one row twice.
  std::map<std::int64_t, std::string> samples;
  for (auto key = keys.begin(); const Timing& timing : timings) {
    std::string& text = samples[*key++];
    text.clear();
    for (const Duration sample : timing.samples) text += Format(" {}", sample.count());
  }
  const SuiteId suite = run.suite_id();
  Values rows;
  for (const auto& [key, text] : samples) {
    rows.insert(rows.end(), {suite.tenant, suite.repository, suite.name, key, Trim(text)});
  }
  return database.ForRows(
      "INSERT INTO unit_timings VALUES {rows} ON CONFLICT (tenant, repository, suite, name) "
      "DO UPDATE SET samples_us = excluded.samples_us",
      5, rows);
}

Result<> PutLogs(Database& database, std::int64_t run, const std::vector<LogChunk>& logs) {
  Values rows;
  for (const LogChunk& chunk : logs) {
    if (chunk.text.empty()) continue;
    rows.insert(rows.end(),
                {run, chunk.shard_attempt, chunk.offset + std::ssize(chunk.text), chunk.text});
  }
  return database.ForRows("INSERT INTO log_chunks VALUES {rows}", 4, rows);
}

Result<> PutChanges(Database& database, const Run& run, std::int64_t number,
                    const RunChanges& changes) {
  for (const Plan* section : changes.sections) ASSAY_TRY(PutPlan(database, number, *section));
  for (const auto* attempts : {&changes.attempts, &changes.amended}) {
    for (const ShardAttempt& attempt : *attempts) ASSAY_TRY(PutAttempt(database, number, attempt));
  }
  ASSAY_TRY(
      InSlices(changes.results, [&](auto some) { return PutResults(database, number, some); }));
  ASSAY_TRY(InSlices(changes.interrupted_units,
                     [&](auto some) { return PutInterruptedUnits(database, number, some); }));
  ASSAY_TRY(InSlices(changes.timings, [&](auto some) { return PutTimings(database, run, some); }));
  return PutLogs(database, number, changes.logs);
}

Result<> PutJournal(Database& database, std::int64_t run, std::int64_t revision,
                    std::string_view entry) {
  if (entry.empty()) return {};
  return database.Execute("INSERT INTO journal VALUES (?, ?, ?)", {run, revision, entry});
}

SqlValue EndOf(const Run& run) {
  return run.verdict ? SqlValue(Microseconds(run.ended.value_or(run.submitted))) : nullptr;
}

// Returns false, and adds nothing, if the run's id or its idempotency key is taken.
Result<bool> InsertRun(Database& database,
                       const std::vector<std::pair<std::string_view, SqlValue>>& row) {
  std::string columns;
  std::string places;
  Database::Values values;
  for (const auto& [column, value] : row) {
    columns += Format("{}{}", values.empty() ? "" : ", ", column);
    places += values.empty() ? "?" : ", ?";
    values.push_back(value);
  }
  const std::string sql = Format(
      "INSERT INTO runs ({}) VALUES ({}) ON CONFLICT DO NOTHING RETURNING key", columns, places);
  return ASSAY_TRY(database.Change(sql, values)) == 1;
}

}  // namespace

Result<bool> Store::CreateRun(const Run& run, std::string_view journal,
                              const IdempotencyRecord& idempotency) {
  bool created = false;
  ASSAY_TRY(Transaction([&]() -> Result<> {
    const auto last = ASSAY_TRY(database_->Scalar("SELECT value FROM counters WHERE name = 'run'"));
    const std::int64_t number = last.value_or(0) + 1;
    const std::string record = Encode(run);
    const std::string repository = RepositoryKey(run.origin.repository);
    std::vector<std::pair<std::string_view, SqlValue>> row = {
        {"key", number},
        {"id", run.id},
        {"tenant", run.tenant},
        {"on_server", run.on_server},
        {"verdict", NameOrNull(run.verdict)},
        {"ended", EndOf(run)},
        {"bytes", std::ssize(record)},
        {"urgency", Name(run.urgency)},
        {"repository", repository},
        {"pull_request", run.origin.pull_request},
        {"bundle", run.source.bundle},
        {"receipt", idempotency.key.empty() ? SqlValue() : SqlValue(idempotency.key)},
        {"fingerprint", idempotency.fingerprint},
        {"record", record}};
    for (const RunColumn& one : kRunColumns) row.emplace_back(one.column, one.of(run));
    created = ASSAY_TRY(InsertRun(*database_, row));
    if (!created) return {};
    ASSAY_TRY(
        database_->Execute("INSERT INTO counters VALUES ('run', ?) ON CONFLICT (name) DO UPDATE "
                           "SET value = excluded.value",
                           {number}));
    Values labels;
    for (const auto& [name, value] : run.labels) labels.insert(labels.end(), {number, name, value});
    ASSAY_TRY(database_->ForRows("INSERT INTO run_labels VALUES {rows}", 3, labels));
    return PutJournal(*database_, number, 0, journal);
  }));
  return created;
}

Result<> Store::Commit(const Run& run, const RunChanges& changes) {
  return Transaction([&]() -> Result<> {
    std::int64_t number = 0;
    std::int64_t revision = 0;
    // The commit may become known only when a shard has fetched the branch.
    ASSAY_TRY(database_->Query(
        "UPDATE runs SET revision = revision + 1, bytes = bytes + ?, commit_id = ?, record = ? "
        "WHERE id = ? AND verdict IS NULL RETURNING key, revision",
        {RoughBytes(changes), run.origin.commit, Encode(run), run.id}, [&](Row& row) {
          number = row.Integer();
          revision = row.Integer();
        }));
    if (number == 0) {
      ASSAY_TRY(NumberOf(run.id));
      return Invalid("run {} has ended, and cannot change", run.id);
    }
    ASSAY_TRY(PutChanges(*database_, run, number, changes));
    if (!run.verdict) return PutJournal(*database_, number, revision, changes.journal);
    for (const RunEndHook& hook : RunEndHooks()) ASSAY_TRY(hook(*this, run, number));
    // This is a separate statement, so that the many commits before the last touch no index of
    // runs.
    ASSAY_TRY(database_->Execute("UPDATE runs SET verdict = ?, ended = ? WHERE key = ?",
                                 {Name(*run.verdict), EndOf(run), number}));
    return database_->Execute("DELETE FROM journal WHERE run = ?", {number});
  });
}

Result<std::optional<std::string>> Store::Admit(const Run& run, const ShardAttempt& attempt,
                                                const AdmissionCheck& check) {
  std::optional<std::string> reason;
  ASSAY_TRY(Transaction([&]() -> Result<> {
    Resources used;
    ASSAY_TRY(database_->Query(
        "SELECT CAST(sum(milli_cpu) AS BIGINT), CAST(sum(memory_bytes) AS BIGINT) "
        "FROM shard_attempts WHERE live = 1",
        {}, [&](Row& row) { used = {.milli_cpu = row.Integer(), .memory_bytes = row.Integer()}; }));
    reason = check(used);
    if (reason) return {};
    return PutAttempt(*database_, ASSAY_TRY(NumberOf(run.id)), attempt);
  }));
  return reason;
}

Result<> Store::RequestCancel(const std::string& run_id, std::string_view reason) {
  // An empty reason would read as no request.
  return database_->Execute(
      "UPDATE runs SET cancel_reason = ? WHERE id = ? AND cancel_reason IS NULL",
      {reason.empty() ? "it was cancelled" : reason, run_id});
}

Result<> Store::KeepUntil(const std::string& run_id, TimePoint time) {
  return database_->Execute("UPDATE runs SET keep_until = ?1 WHERE id = ?2 AND keep_until < ?1",
                            {Microseconds(time), run_id});
}

Result<> Store::MarkWrappedUp(const std::string& run_id) {
  return database_->Execute("UPDATE runs SET wrapped_up = 1 WHERE id = ? AND verdict IS NOT NULL",
                            {run_id});
}

}  // namespace assay
