#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/files.h"
#include "base/result.h"

struct sqlite3;
struct sqlite3_stmt;

namespace assay {

// A thin cover over one SQLite connection, which keeps its prepared statements.
class Sqlite {
 public:
  using Value = std::variant<std::nullptr_t, std::int64_t, std::string_view>;
  using Values = std::initializer_list<Value>;

  // Reads the columns of one row, left to right.
  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::int64_t Integer();
    int Int() { return static_cast<int>(Integer()); }
    bool Flag() { return Integer() != 0; }
    std::string Text();  // Empty for NULL.

   private:
    sqlite3_stmt* statement_;
    int column_ = 0;
  };

  static Result<std::unique_ptr<Sqlite>> Open(const Path& path);
  Sqlite(const Sqlite&) = delete;
  Sqlite& operator=(const Sqlite&) = delete;
  ~Sqlite();

  Result<> Script(const std::string& sql);
  // `sql` is a literal: statements are cached by its address.
  Result<> Query(const char* sql, Values values, const std::function<void(Row&)>& each = {});
  // The first column of the last row.
  Result<std::optional<std::int64_t>> Scalar(const char* sql, Values values);
  [[nodiscard]] std::int64_t LastInsertedKey() const;

  // Commits if `work` succeeds. Write takes the write lock at once.
  Result<> Write(const std::function<Result<>()>& work) { return Within("BEGIN IMMEDIATE", work); }
  Result<> Read(const std::function<Result<>()>& work) { return Within("BEGIN", work); }

 private:
  explicit Sqlite(Path path) : path_(std::move(path)) {}
  Result<> Within(const char* begin, const std::function<Result<>()>& work);
  [[nodiscard]] std::unexpected<Error> LastError() const;

  Path path_;
  sqlite3* connection_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

}  // namespace assay
