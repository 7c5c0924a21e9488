#include "store/retention.h"

#include "base/text.h"
#include "base/words.h"
#include "store/catalogue.h"

namespace assay {
namespace {

constexpr std::int64_t kRunsAtOnce = 100;
constexpr std::int64_t kFilesAtOnce = 500;
constexpr std::int64_t kRowsAtOnce = 1000;
// Time enough to submit the run for which a bundle was uploaded.
constexpr Duration kBundleGrace = std::chrono::days(1);

// Returns the tables whose rows are deleted with their run: those whose primary key starts with the
// column `run`. A table that is to outlive runs needs another key, or an exception here.
Result<std::vector<DatabaseTable>> TablesOfRuns() {
  std::vector<DatabaseTable> tables = ASSAY_TRY(ListTables());
  std::erase_if(tables, [](const DatabaseTable& table) {
    return table.primary_key.empty() || table.primary_key.front() != "run" ||
           IsAmong(table.name, {"expired_runs", "followed_runs"});
  });
  return tables;
}

struct OldRun {
  std::string id;
  FileName bundle;
  std::int64_t bytes = 0;  // With its files.
};

Result<std::vector<OldRun>> RunsEndedBefore(Database& database, TimePoint time, TimePoint now) {
  return database.All(
      "SELECT id, tenant, bundle, bytes + (SELECT CAST(coalesce(sum(bytes), 0) AS BIGINT) "
      "FROM files WHERE run_id = runs.id) FROM runs WHERE wrapped_up = 1 AND ended < ? "
      "AND keep_until <= ? ORDER BY ended, key LIMIT ?",
      {Microseconds(time), Microseconds(now), kRunsAtOnce}, [](Row& row) {
        return OldRun{.id = row.Text(),
                      .bundle = {.tenant = row.Text(), .name = row.Text()},
                      .bytes = row.Integer()};
      });
}

// Releases a batch of the runs, caches and bundles that are too old. Returns false if there may be
// more.
Result<bool> ReleaseByAge(Store& store, const Retention& retention, TimePoint now,
                          Expired& expired) {
  const auto runs = ASSAY_TRY(RunsEndedBefore(store.database(), now - retention.max_age, now));
  for (const OldRun& run : runs) ASSAY_TRY(ReleaseRun(store, run.id));
  expired.runs += std::ssize(runs);

  FileIndex files = store.files();
  const auto caches = ASSAY_TRY(files.CachesUsedBefore(now - retention.cache_age, kFilesAtOnce));
  for (const StoredFile& cache : caches) ASSAY_TRY(files.Release(cache));
  const auto bundles = ASSAY_TRY(files.SpareBundlesUsedBefore(now - kBundleGrace, kFilesAtOnce));
  for (const StoredFile& bundle : bundles) ASSAY_TRY(files.Release(bundle));
  return std::ssize(runs) < kRunsAtOnce && std::ssize(caches) < kFilesAtOnce &&
         std::ssize(bundles) < kFilesAtOnce;
}

Result<> ReleaseBySize(Store& store, std::int64_t max_bytes, TimePoint now, Expired& expired) {
  const auto total =
      ASSAY_TRY(store.database().Scalar("SELECT CAST((SELECT coalesce(sum(bytes), 0) FROM runs) + "
                                        "(SELECT coalesce(sum(bytes), 0) FROM files) AS BIGINT)"));
  std::int64_t excess = total.value_or(0) - max_bytes;
  if (excess <= 0) return {};

  // A cache can be made again, and a run cannot.
  FileIndex files = store.files();
  const auto caches = ASSAY_TRY(files.CachesUsedBefore(TimePoint::max(), kFilesAtOnce));
  for (const StoredFile& cache : caches) {
    if (excess > 0 && ASSAY_TRY(files.Release(cache))) excess -= cache.bytes;
  }
  if (std::ssize(caches) == kFilesAtOnce) return {};

  const auto runs = ASSAY_TRY(RunsEndedBefore(store.database(), TimePoint::max(), now));
  for (const OldRun& run : runs) {
    if (excess <= 0) break;
    ASSAY_TRY(ReleaseRun(store, run.id));
    ++expired.runs;
    excess -= run.bytes;
    const auto bundle = ASSAY_TRY(files.Find(run.bundle));
    if (bundle && bundle->used < now - kBundleGrace && ASSAY_TRY(files.Release(*bundle))) {
      excess -= bundle->bytes;
    }
  }
  return {};
}

// Deletes about kRowsAtOnce of a run's rows from one table, or all if it has fewer. Returns whether
// the table may have more.
Result<bool> DeleteSomeRows(Database& database, const DatabaseTable& table, std::int64_t run) {
  const std::string key = Join(std::span(table.primary_key).subspan(1), ", ");
  if (!key.empty()) {
    const std::int64_t deleted = ASSAY_TRY(
        database.Change(Format("DELETE FROM {0} WHERE run = ?1 AND ({1}) <= (SELECT {1} FROM {0} "
                               "WHERE run = ?1 ORDER BY {1} LIMIT 1 OFFSET ?2) RETURNING 1",
                               table.name, key),
                        {run, kRowsAtOnce}));
    if (deleted > 0) return true;
  }
  ASSAY_TRY(database.Execute(Format("DELETE FROM {} WHERE run = ?", table.name), {run}));
  return false;
}

// Works in short transactions, so that other writers never wait long.
Result<> DeleteReleasedRows(Database& database) {
  const auto runs = ASSAY_TRY(database.All("SELECT run FROM expired_runs", {}, &Row::Integer));
  if (runs.empty()) return {};
  const std::vector<DatabaseTable> tables = ASSAY_TRY(TablesOfRuns());
  for (const std::int64_t run : runs) {
    for (bool more = true; more;) {
      ASSAY_TRY(database.Write([&]() -> Result<> {
        for (const DatabaseTable& table : tables) {
          more = ASSAY_TRY(DeleteSomeRows(database, table, run));
          if (more) return {};
        }
        return database.Execute("DELETE FROM expired_runs WHERE run = ?", {run});
      }));
    }
  }
  return {};
}

}  // namespace

Result<std::int64_t> DeleteLooseBlobs(Database& database, BlobStore& blobs, TimePoint now) {
  // From here on, a writer that is still at work can no longer add its blob to the index.
  ASSAY_TRY(
      database.Execute("UPDATE loose_blobs SET due = NULL WHERE due <= ?", {Microseconds(now)}));
  const auto keys = ASSAY_TRY(database.All("SELECT blob FROM loose_blobs WHERE due IS NULL LIMIT ?",
                                           {kFilesAtOnce}, &Row::Text));
  Database::Values deleted;
  Result<> outcome;
  for (const std::string& key : keys) {
    outcome = blobs.Delete(key);
    if (!outcome) break;
    deleted.emplace_back(key);
  }
  ASSAY_TRY(database.ForRows("DELETE FROM loose_blobs WHERE blob IN ({rows})", 1, deleted));
  ASSAY_TRY(outcome);
  return std::ssize(deleted);
}

Result<> ReleaseRun(Store& store, const std::string& run_id) {
  Database& database = store.database();
  return database.Write([&]() -> Result<> {
    const auto run =
        ASSAY_TRY(database.Scalar("DELETE FROM runs WHERE id = ? RETURNING key", {run_id}));
    if (!run) return {};
    // These cannot wait for DeleteReleasedRows, since a live attempt reserves CPU and memory.
    ASSAY_TRY(database.Execute("DELETE FROM shard_attempts WHERE run = ?", {*run}));
    ASSAY_TRY(database.Execute("INSERT INTO expired_runs VALUES (?)", {*run}));
    ASSAY_TRY(
        database.Execute("INSERT INTO loose_blobs (blob) SELECT blob FROM files WHERE run_id = ? "
                         "ON CONFLICT DO NOTHING",
                         {run_id}));
    return database.Execute("DELETE FROM files WHERE run_id = ?", {run_id});
  });
}

Result<Expired> Expire(Store& store, BlobStore& blobs, const Retention& retention, TimePoint now) {
  Expired expired;
  if (ASSAY_TRY(ReleaseByAge(store, retention, now, expired)) && retention.max_bytes) {
    ASSAY_TRY(ReleaseBySize(store, *retention.max_bytes, now, expired));
  }
  ASSAY_TRY(DeleteReleasedRows(store.database()));
  expired.files = ASSAY_TRY(DeleteLooseBlobs(store.database(), blobs, now));
  return expired;
}

}  // namespace assay
