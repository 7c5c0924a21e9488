#include "store/names.h"

#include <unordered_map>

namespace assay {

Result<std::vector<std::int64_t>> Intern(Database& database,
                                         std::span<const std::string_view> names) {
  std::unordered_map<std::string_view, std::int64_t> known(names.size());
  Database::Values distinct;
  for (const std::string_view name : names) {
    if (known.emplace(name, 0).second) distinct.emplace_back(name);
  }
  ASSAY_TRY(database.ForRows("SELECT key, name FROM names WHERE name IN ({rows})", 1, distinct,
                             [&](Row& row) {
                               const std::int64_t key = row.Integer();
                               known.at(row.View()) = key;
                             }));

  std::vector<std::int64_t> keys;
  keys.reserve(names.size());
  Database::Values added;
  std::int64_t last = 0;
  for (const std::string_view name : names) {
    std::int64_t& key = known.at(name);
    if (key == 0) {
      if (added.empty())
        last = ASSAY_TRY(database.Scalar("SELECT max(key) FROM names")).value_or(0);
      key = ++last;
      added.insert(added.end(), {key, name});
    }
    keys.push_back(key);
  }
  ASSAY_TRY(database.ForRows("INSERT INTO names VALUES {rows}", 2, added));
  return keys;
}

}  // namespace assay
