#include "adapters/native/gcov_data.h"

#include <map>

#include "adapters/client/natives.h"
#include "adapters/native/gcov_format.h"
#include "adapters/native/invocation.h"
#include "adapters/native/program_file.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

Path NotesOf(Path counts) { return counts.replace_extension(".gcno"); }

// A build that was made in one folder and copied to another still names the first.
Path FindPlace(const Path& named, const Path& folder) {
  if (IsInside(named, folder)) return named;
  for (auto from = std::next(named.begin()); from != named.end(); ++from) {
    Path place = folder;
    for (auto part = from; part != named.end(); ++part) place /= *part;
    if (Exists(NotesOf(place))) return place;
  }
  return named;
}

Result<std::string> Unpack(const json::value& packed, const Path& place, const Path& folder) {
  std::string counts = ASSAY_TRY(client::UnpackBytes(ValueAt(packed, "counts")));
  const bool detached = FlagAt(packed, "detached");
  if (place.extension() != ".gcda" || !(detached || IsInside(place, folder)))
    return Invalid("it is no .gcda file of this suite");
  if (!detached) return counts;
  const std::string notes = ASSAY_TRY(ReadFile(NotesOf(place), kMaxListingBytes));
  return AttachToBuild(std::move(counts), ReadGcovNotes(notes));
}

// Adds the files of the folder `part` to those of the same names in `sum`.
Result<> AddUp(const Path& sum, const Path& part, int version, const Environment& environment) {
  auto tool = FindProgram(Format("gcov-tool-{}", version), environment, ".");
  if (!tool) tool = FindProgram("gcov-tool", environment, ".");
  if (!tool) return Invalid("merging the shards' coverage needs GCC's gcov-tool on the PATH");
  const Path merged = Path(part).concat("-merged");
  const ProcessOutput said = ASSAY_TRY(client::CaptureChild(
      {.argv = {*tool, "merge", sum, part, "--output", merged}, .environment = environment}));
  // It passes over a file that it cannot read, and says so only in words.
  if (!said.status.Is(0) || !said.errors.empty())
    return Invalid("gcov-tool could not merge the shards' coverage: {}", FirstLine(said.errors));
  RemoveTree(sum);
  RemoveTree(part);
  if (rename(merged.c_str(), sum.c_str()) != 0) return SystemError("keep the merged coverage");
  return {};
}

}  // namespace

bool CanMergeGcovData(const Path& program, const Environment& environment) {
  // GCC's tool does not read what Clang's runtime writes. The text is that runtime's.
  return FindProgram("gcov-tool", environment, ".") &&
         !ProgramFile(program).Holds("cannot merge previous GCDA file");
}

Result<json::object> PackGcovData(const Path& prefix, const Path& folder,
                                  const Environment& environment) {
  const auto own = environment.find("GCOV_PREFIX");
  const Path root = own == environment.end() ? "/" : CurrentFolder() / own->second;
  json::object files;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(prefix, ignored)) {
    if (entry.path().extension() != ".gcda") continue;
    const Path named = (root / entry.path().lexically_relative(prefix)).lexically_normal();
    const Path place = FindPlace(named, folder);
    std::string counts = ASSAY_TRY(ReadFile(entry.path(), kMaxListingBytes));
    const auto notes = ReadFile(NotesOf(place), kMaxListingBytes);
    if (!notes && !IsInside(place, folder)) continue;
    if (notes) counts = DetachFromBuild(std::move(counts), ReadGcovNotes(*notes));
    files[RelativeIfInside(place, folder)] = {{"counts", client::PackBytes(counts)},
                                              {"detached", notes.has_value()}};
  }
  RemoveTree(prefix);
  return files;
}

Result<> MergeGcovData(std::span<const json::value> records, const Path& folder,
                       const Path& scratch, const Environment& environment) {
  const Path sum = scratch / "sum";
  const Path part = scratch / "part";
  std::map<Path, std::string> names;  // Of each file in those two folders, by its real place.
  for (const json::value& record : records) {
    int version = 0;
    for (const auto& file : record.at("gcov").get_object()) {
      const Path place = (folder / std::string_view(file.key())).lexically_normal();
      const Result<std::string> counts = Unpack(file.value(), place, folder);
      if (!counts)
        return Invalid("cannot merge {}: {}", std::string_view(file.key()), counts.error().message);
      const auto [name, is_new] = names.emplace(place, Format("{}.gcda", names.size()));
      // A program overwrites the counts of an earlier build.
      const std::string there =
          is_new && Exists(place) ? ASSAY_TRY(ReadFile(place, kMaxListingBytes)) : "";
      if (!there.empty() && IsSameGcovBuild(there, *counts))
        ASSAY_TRY(WriteReport(sum / name->second, there));
      const bool is_first = !Exists(sum / name->second);
      ASSAY_TRY(WriteReport((is_first ? sum : part) / name->second, *counts));
      if (!is_first) version = GccVersionOf(*counts);
    }
    if (version != 0) ASSAY_TRY(AddUp(sum, part, version, environment));
  }
  for (const auto& [place, name] : names) {
    ASSAY_TRY(WriteReport(place, ASSAY_TRY(ReadFile(sum / name, kMaxListingBytes))));
  }
  return {};
}

}  // namespace assay
