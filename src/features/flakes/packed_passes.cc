#include "features/flakes/packed_passes.h"

#include <algorithm>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>
#include <string>

namespace assay {

// Three varints for each pass, in the order of the names: the step to its name's key, its
// occurrence and its shard attempt.
Result<> PackPasses(Database& database, std::int64_t run) {
  constexpr std::int64_t kMostResults = kPassesPerLookup * kTestsAtOnce;
  if (ASSAY_TRY(database.Scalar("SELECT max(sequence) FROM results WHERE run = ?", {run})) >
      kMostResults)
    return {};
  std::vector<PackedPass> passes = ASSAY_TRY(database.All(
      "SELECT name, occurrence, shard_attempt FROM results WHERE run = ? AND outcome = 'passed' "
      "AND reused_from IS NULL",
      {run}, [](Row& row) { return PackedPass{row.Integer(), row.Int(), row.Int()}; }));
  std::ranges::stable_sort(passes, {}, &PackedPass::name);
  std::string packed;
  for (std::int64_t name = 0; const PackedPass& pass : passes) {
    protozero::add_varint_to_buffer(&packed, pass.name - std::exchange(name, pass.name));
    protozero::add_varint_to_buffer(&packed, pass.occurrence);
    protozero::add_varint_to_buffer(&packed, pass.shard_attempt);
  }
  return database.Execute("INSERT INTO packed_passes VALUES (?, ?, ?)",
                          {run, std::ssize(passes), packed});
}

std::vector<PackedPass> UnpackPasses(std::string_view packed, std::span<const std::int64_t> names) {
  const char* at = packed.data();
  const char* const end = std::to_address(packed.end());
  std::vector<PackedPass> found;
  auto wanted = names.begin();
  for (PackedPass pass; at != end && wanted != names.end();) {
    pass.name += static_cast<std::int64_t>(protozero::decode_varint(&at, end));
    pass.occurrence = static_cast<int>(protozero::decode_varint(&at, end));
    pass.shard_attempt = static_cast<int>(protozero::decode_varint(&at, end));
    while (wanted != names.end() && *wanted < pass.name) ++wanted;
    if (wanted != names.end() && *wanted == pass.name) found.push_back(pass);
  }
  return found;
}

}  // namespace assay
