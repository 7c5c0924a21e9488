#include "store/sqlite.h"

#include <sqlite3.h>

#include <system_error>

namespace assay {

std::int64_t Sqlite::Row::Integer() { return sqlite3_column_int64(statement_, column_++); }

std::string Sqlite::Row::Text() {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement_, column_));
  const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_, column_++));
  return bytes == nullptr ? std::string() : std::string(bytes, size);
}

Result<std::unique_ptr<Sqlite>> Sqlite::Open(const Path& path) {
  std::unique_ptr<Sqlite> database(new Sqlite(path));
  constexpr int kMode = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
  if (sqlite3_open_v2(path.c_str(), &database->connection_, kMode, nullptr) != SQLITE_OK) {
    return database->LastError();
  }
  sqlite3_busy_timeout(database->connection_, 60'000);
  return database;
}

Sqlite::~Sqlite() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

std::unexpected<Error> Sqlite::LastError() const {
  std::string reason = sqlite3_errmsg(connection_);
  const int code = sqlite3_errcode(connection_);
  const int number = sqlite3_system_errno(connection_);
  if (number != 0 && (code == SQLITE_IOERR || code == SQLITE_CANTOPEN)) {
    reason += Format(" ({})", std::generic_category().message(number));
  }
  return Fail(ErrorCode::kUnavailable, "cannot use {}: {}", path_.string(), reason);
}

Result<> Sqlite::Script(const std::string& sql) {
  if (sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) return {};
  return LastError();
}

Result<> Sqlite::Query(const char* sql, Values values, const std::function<void(Row&)>& each) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr) != SQLITE_OK) {
    return LastError();
  }
  int code = SQLITE_OK;
  for (int index = 0; const Value& value : values) {
    if (code != SQLITE_OK) break;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      code = sqlite3_bind_int64(statement, ++index, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      code = sqlite3_bind_text64(statement, ++index, text->empty() ? "" : text->data(),
                                 text->size(), SQLITE_STATIC, SQLITE_UTF8);
    } else {
      code = sqlite3_bind_null(statement, ++index);
    }
  }
  while ((code == SQLITE_OK || code == SQLITE_ROW) &&
         (code = sqlite3_step(statement)) == SQLITE_ROW) {
    Row row(statement);
    if (each) each(row);
  }
  Result<> outcome = code == SQLITE_DONE ? Result<>() : LastError();
  sqlite3_reset(statement);
  return outcome;
}

Result<std::optional<std::int64_t>> Sqlite::Scalar(const char* sql, Values values) {
  std::optional<std::int64_t> scalar;
  ASSAY_TRY(Query(sql, values, [&](Row& row) { scalar = row.Integer(); }));
  return scalar;
}

std::int64_t Sqlite::LastInsertedKey() const { return sqlite3_last_insert_rowid(connection_); }

Result<> Sqlite::Within(const char* begin, const std::function<Result<>()>& work) {
  ASSAY_TRY(Query(begin, {}));
  Result<> outcome = work();
  if (outcome) outcome = Query("COMMIT", {});
  if (!outcome) sqlite3_exec(connection_, "ROLLBACK", nullptr, nullptr, nullptr);
  return outcome;
}

}  // namespace assay
