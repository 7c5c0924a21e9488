#include "store/migrations.h"

#include <array>

namespace assay {
namespace {

// A released migration never changes.
constexpr std::array kMigrations = {
#include "store/migrations/0001_runs.sql.inc"
};

}  // namespace

Result<> Migrate(Sqlite& database) {
  const std::int64_t applied = ASSAY_TRY(database.Scalar("PRAGMA user_version", {})).value_or(0);
  if (applied > std::ssize(kMigrations)) {
    return Invalid("the data folder has format {} and this assay reads up to {}; upgrade assay",
                   applied, kMigrations.size());
  }
  for (auto next = static_cast<std::size_t>(applied); next < kMigrations.size(); ++next) {
    ASSAY_TRY(database.Write([&] {
      return database.Script(
          Format("{}; PRAGMA user_version = {}", kMigrations.at(next), next + 1));
    }));
  }
  return {};
}

}  // namespace assay
