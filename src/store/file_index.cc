#include "store/file_index.h"

namespace assay {
namespace {

constexpr std::string_view kSelect =
    "SELECT tenant, kind, name, run_id, shard_attempt, blob, bytes, used FROM files";
constexpr std::string_view kNamed =
    "run_id = ?1 AND kind = ?2 AND shard_attempt = ?3 AND name = ?4 AND tenant = ?5";
constexpr std::string_view kSpare =
    "(SELECT 1 FROM runs WHERE bundle = files.name AND tenant = files.tenant LIMIT 1) IS NULL "
    "AND (SELECT 1 FROM schedules WHERE bundle = files.name AND tenant = files.tenant LIMIT 1) "
    "IS NULL";

// The parameters of kNamed, and then `more`.
Database::Values KeyOf(const FileName& name, std::initializer_list<SqlValue> more = {}) {
  Database::Values values{name.run_id, Name(name.kind), name.shard_attempt, name.name, name.tenant};
  values.insert(values.end(), more);
  return values;
}

StoredFile FileFrom(Row& row) {
  return {.name = {.tenant = row.Text(),
                   .kind = FromName<FileKind>(row.View()).value_or(FileKind::kArtifact),
                   .name = row.Text(),
                   .run_id = row.Text(),
                   .shard_attempt = row.Int()},
          .blob = row.Text(),
          .bytes = row.Integer(),
          .used = row.Time()};
}

}  // namespace

Result<bool> FileIndex::Add(const StoredFile& file) {
  return ASSAY_TRY(database_.Change(
             "INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1",
             KeyOf(file.name, {file.blob, file.bytes, Microseconds(file.used)}))) > 0;
}

Result<std::optional<StoredFile>> FileIndex::Find(const FileName& name) {
  return database_.One(Format("{} WHERE {}", kSelect, kNamed), KeyOf(name), FileFrom);
}

Result<bool> FileIndex::Touch(const FileName& name, TimePoint now) {
  return ASSAY_TRY(database_.Change(
             Format("UPDATE files SET used = CASE WHEN used < ?6 THEN ?6 ELSE used END "
                    "WHERE {} RETURNING 1",
                    kNamed),
             KeyOf(name, {Microseconds(now)}))) > 0;
}

Result<> FileIndex::AddUploader(const FileName& bundle, const std::string& account) {
  return database_.Execute("INSERT INTO bundle_uploads VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                           {bundle.tenant, bundle.name, account});
}

Result<bool> FileIndex::HasUploaded(const FileName& bundle, const std::string& account) {
  return ASSAY_TRY(database_.Scalar(
             "SELECT count(*) FROM bundle_uploads WHERE tenant = ? AND bundle = ? AND account = ?",
             {bundle.tenant, bundle.name, account})) > 0;
}

Result<std::vector<StoredFile>> FileIndex::OfRun(const std::string& run_id, FileKind kind) {
  return database_.All(
      Format("{} WHERE run_id = ? AND kind = ? ORDER BY shard_attempt, name", kSelect),
      {run_id, Name(kind)}, FileFrom);
}

Result<std::vector<StoredFile>> FileIndex::CachesIn(const std::string& tenant,
                                                    const std::string& folder) {
  // The letter 0 comes next after the slash.
  return database_.All(Format("{} WHERE run_id = ? AND kind = 'cache' AND shard_attempt = 0 AND "
                              "name > ? AND name < ? AND tenant = ?",
                              kSelect),
                       {"", folder + '/', folder + '0', tenant}, FileFrom);
}

Result<> FileIndex::ForEach(const std::function<void(const StoredFile&)>& each) {
  return database_.Query(kSelect, {}, [&](Row& row) { each(FileFrom(row)); });
}

Result<std::vector<StoredFile>> FileIndex::CachesUsedBefore(TimePoint time, std::int64_t limit) {
  return database_.All(
      Format("{} WHERE kind = 'cache' AND used < ? ORDER BY used LIMIT ?", kSelect),
      {Microseconds(time), limit}, FileFrom);
}

Result<std::vector<StoredFile>> FileIndex::SpareBundlesUsedBefore(TimePoint time,
                                                                  std::int64_t limit) {
  return database_.All(
      Format("{} WHERE kind = 'bundle' AND used < ? AND {} LIMIT ?", kSelect, kSpare),
      {Microseconds(time), limit}, FileFrom);
}

Result<bool> FileIndex::Release(const StoredFile& file) {
  bool released = false;
  ASSAY_TRY(database_.Write([&]() -> Result<> {
    released = 0 < ASSAY_TRY(database_.Change(
                       Format("DELETE FROM files WHERE {} AND used = ?6 AND blob = ?7 AND "
                              "(kind <> 'bundle' OR {}) RETURNING 1",
                              kNamed, kSpare),
                       KeyOf(file.name, {Microseconds(file.used), file.blob})));
    if (!released) return {};
    if (file.name.kind == FileKind::kBundle)
      ASSAY_TRY(database_.Execute("DELETE FROM bundle_uploads WHERE tenant = ? AND bundle = ?",
                                  {file.name.tenant, file.name.name}));
    return database_.Execute("INSERT INTO loose_blobs VALUES (?, NULL) ON CONFLICT DO NOTHING",
                             {file.blob});
  }));
  return released;
}

}  // namespace assay
