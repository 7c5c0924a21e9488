#include "runner/command/native_results.h"

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <set>

#include "base/text.h"
#include "runner/command/process_tree.h"
#include "runner/part_archive.h"
#include "schema/json.h"
#include "source/source_digest.h"

namespace assay {
namespace {

namespace json = boost::json;

constexpr Duration kLeastPause = 500ms;
// Storing takes at most this share of a runner's time, however large its tree.
constexpr int kPauseToCost = 20;

void MaskTexts(json::value& value, const SecretMask& mask) {
  if (json::string* text = value.if_string()) *text = mask.Apply(text->subview());
  if (json::array* items = value.if_array()) {
    for (json::value& item : *items) MaskTexts(item, mask);
  }
  if (json::object* members = value.if_object()) {
    json::object masked;
    for (auto& member : *members)
      MaskTexts(masked[mask.Apply(member.key())] = std::move(member.value()), mask);
    *members = std::move(masked);
  }
}

// Each stored line is "SECTION UNIT DATA", with -1 for no unit. The data is passed on unread.
Result<> CopyRenumbered(std::string_view lines, OutputFile& to,
                        const NativeResults::Renumber& renumber) {
  for (const std::string_view line : Split(lines, '\n')) {
    if (line.empty()) continue;
    const std::size_t first = line.find(' ');
    const std::size_t second = line.find(' ', first + 1);
    const auto section = ParseInteger(line.substr(0, first));
    const auto unit = ParseInteger(line.substr(first + 1, second - first - 1));
    const json::object address =
        section && unit && second != std::string_view::npos
            ? renumber(static_cast<int>(*section),
                       *unit < 0 ? std::nullopt : std::optional(static_cast<UnitIndex>(*unit)))
            : json::object();
    if (address.empty())
      return Invalid("a stored result belongs to no test that this shard listed");
    std::string head = json::serialize(address);
    head.pop_back();
    to.Write(Format("{},\"data\":{}}}\n", head, line.substr(second + 1)));
  }
  return {};
}

// One runner's last version of a file.
struct Version {
  const FetchedPart* part = nullptr;
  Part source;
};

// A retry writes again what its first attempt wrote, which is no conflict.
bool InConflict(const std::string& path, const std::vector<Version>& versions) {
  std::set<std::string> contents;
  for (const Version& version : versions) {
    if (!version.source.retry)
      contents.insert(DigestOfFile(version.part->files, path).value_or("deleted"));
  }
  return contents.size() > 1;
}

}  // namespace

std::string MaskedText(const json::value& data, const SecretMask& mask) {
  if (mask.empty()) return JsonText(data);
  json::value masked = data;
  MaskTexts(masked, mask);
  return JsonText(masked);
}

NativeResults::NativeResults(const Attempt& attempt, SourceTree tree, int& parts, pid_t framework)
    : attempt_(attempt), tree_(std::move(tree)), parts_(parts), framework_(framework) {}

void NativeResults::OnWork(int section, bool retry) {
  retry_ |= retry;
  if (section_) return;
  section_ = section;
  // Without a source, the runners share one folder and see each other's files.
  if (attempt_.claim.source) stored_ = tree_.Survey();
}

void NativeResults::Add(int section, std::optional<UnitIndex> unit, std::string_view data,
                        bool hold) {
  if (!section_) OnWork(section, false);
  (hold && unit ? held_[*unit] : lines_) +=
      Format("{} {} {}\n", section, unit ? std::int64_t{*unit} : -1, data);
}

void NativeResults::Keep(UnitIndex unit) {
  if (auto held = held_.extract(unit)) lines_ += held.mapped();
}

void NativeResults::Done(UnitIndex unit) {
  Keep(unit);
  if (!attempt_.claim.sole) done_.push_back(unit);
}

Result<> NativeResults::Store() {
  if (!section_ || attempt_.claim.sole) return {};
  const TimePoint began = attempt_.supervisor.Now();
  TreeState now = attempt_.claim.source ? tree_.Survey() : TreeState();
  TreeChanges changes = ChangesBetween(stored_, now);
  if (!changes.written.empty()) {
    // Each runner has its own log of the command, and no test wrote it.
    std::error_code ignored;
    const Path root = weakly_canonical(tree_.root(), ignored);
    for (const Path& log : LogsAround(framework_, attempt_.supervisor.child()))
      std::erase(changes.written, log.lexically_relative(root).native());
  }
  std::optional<Part> part;
  if (!lines_.empty() || !changes.empty()) {
    part = {.number = ++parts_, .section = *section_, .retry = retry_};
    const Path natives = attempt_.site.NewFile("natives");
    ASSAY_TRY(WriteFile(natives, lines_));
    ASSAY_TRY(UploadPart(attempt_, part->number, tree_.root(), changes, natives));
    RemoveTree(natives);
  }
  lines_.clear();
  stored_ = std::move(now);
  attempt_.uplink.Add([&](Report& report) {
    if (part) report.parts.push_back(*part);
    std::ranges::copy(std::exchange(done_, {}), std::back_inserter(report.accounted));
  });
  const TimePoint ended = attempt_.supervisor.Now();
  due_ = ended + std::max(kLeastPause, kPauseToCost * (ended - began));
  return {};
}

Result<NativeResults::Gathered> NativeResults::Gather(std::span<const Part> parts,
                                                      const Renumber& renumber) {
  Gathered gathered{.natives = attempt_.site.NewFile("natives.jsonl")};
  OutputFile natives = ASSAY_TRY(OutputFile::Create(gathered.natives));
  std::vector<FetchedPart> fetched;
  fetched.reserve(parts.size());
  std::map<std::string, std::vector<Version>> files;
  for (const Part& part : parts) {
    const FetchedPart& one =
        fetched.emplace_back(ASSAY_TRY(FetchPart(attempt_, part.attempt, part.number)));
    if (Exists(one.natives))
      ASSAY_TRY(
          CopyRenumbered(ASSAY_TRY(ReadFile(one.natives, kMaxUnpackedBytes)), natives, renumber));
    for (const auto* paths : {&one.changes.written, &one.changes.deleted}) {
      for (const std::string& path : *paths) {
        std::erase_if(files[path], [&](const Version& earlier) {
          return earlier.source.attempt == part.attempt;
        });
        files[path].push_back({.part = &one, .source = part});
      }
    }
  }
  if (attempt_.claim.sole) ASSAY_TRY(CopyRenumbered(std::exchange(lines_, {}), natives, renumber));
  ASSAY_TRY(natives.Flush());

  for (const auto& [path, versions] : files) {
    gathered.written.push_back(path);
    if (versions.size() > 1 && InConflict(path, versions)) gathered.conflicts.push_back(path);
    if (versions.back().source.attempt != attempt_.claim.attempt)
      ASSAY_TRY(InstallFile(*versions.back().part, path, tree_.root()));
  }
  for (const FetchedPart& part : fetched) RemoveTree(part.files.parent_path());
  return gathered;
}

}  // namespace assay
