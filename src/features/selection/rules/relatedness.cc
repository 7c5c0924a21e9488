#include "features/selection/rules/relatedness.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "features/selection/rules/name_words.h"

namespace assay {
namespace {

constexpr std::size_t kLongestPhrase = 12;

std::string_view LastNameIn(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view FolderAround(std::string_view path) {
  return path.contains('/') ? path.substr(0, path.rfind('/')) : std::string_view();
}

NameWords StemWords(std::string_view path) {
  const std::string_view name = LastNameIn(path);
  return NameWords(name.substr(0, name.rfind('.')));
}

NameWords UnitWords(const PlannedUnit& unit) {
  return NameWords(unit.id.starts_with(unit.file) ? unit.id : unit.file + ' ' + unit.id);
}

class Clues {
 public:
  struct Clue {
    double weight = 0;
    std::vector<UnitIndex> units;
  };

  void AddPath(std::string_view path, const ClueWeights& weights) {
    const NameWords stem = StemWords(path);
    parts_[stem.whole()].weight += weights.name;
    phrases_[stem.whole()].weight += weights.hint;
    for (std::size_t word = 0; word < stem.size(); ++word) {
      phrases_[std::string(stem.Phrase(word))].weight +=
          weights.hint / static_cast<double>(stem.size());
    }
    parts_[NameWords(LastNameIn(FolderAround(path))).whole()].weight += weights.hint;
  }

  void Find(const NameWords& name, UnitIndex unit) {
    for (const std::string_view part : name.Parts()) Mark(parts_, part, unit);
    for (std::size_t first = 0; first < name.size(); ++first) {
      // A phrase starts with a word that is a clue too.
      if (!Mark(phrases_, name.Phrase(first), unit)) continue;
      for (std::size_t count = 2; count <= std::min(kLongestPhrase, name.size() - first); ++count)
        Mark(phrases_, name.Phrase(first, count), unit);
    }
  }

  void ShareOut(std::vector<double>& expected) const {
    for (const Table* table : {&parts_, &phrases_}) {
      for (const auto& [text, clue] : *table) {
        for (const UnitIndex unit : clue.units)
          expected[unit] += clue.weight / static_cast<double>(clue.units.size());
      }
    }
  }

 private:
  using Table = std::map<std::string, Clue, std::less<>>;

  static bool Mark(Table& table, std::string_view text, UnitIndex unit) {
    const auto clue = table.find(text);
    if (clue == table.end()) return false;
    std::vector<UnitIndex>& units = clue->second.units;
    if (units.empty() || units.back() != unit) units.push_back(unit);
    return true;
  }

  Table parts_;
  Table phrases_;
};

std::string_view WithoutClimbing(std::string_view path) {
  while (path.starts_with("./") || path.starts_with("../")) path.remove_prefix(path.find('/') + 1);
  return path;
}

// Whether the longer ends in the shorter, by whole names.
bool EndAlike(std::string_view one, std::string_view other) {
  one = WithoutClimbing(one);
  other = WithoutClimbing(other);
  if (one.size() < other.size()) std::swap(one, other);
  return !other.empty() && one.ends_with(other) &&
         (one.size() == other.size() || one[one.size() - other.size() - 1] == '/');
}

// Paths, to be found from any root.
class PathEndings {
 public:
  void Add(std::string_view path) { by_last_name_.emplace(LastNameIn(path), path); }

  [[nodiscard]] std::vector<std::string_view> Like(std::string_view file) const {
    std::vector<std::string_view> paths;
    for (auto [next, end] = by_last_name_.equal_range(LastNameIn(file)); next != end; ++next) {
      if (EndAlike(next->second, file)) paths.push_back(next->second);
    }
    return paths;
  }

 private:
  std::multimap<std::string_view, std::string_view> by_last_name_;
};

// A changed file of tests that is no unit's file belongs to the classes and modules named after it,
// and to the package that is its folder.
void MarkWithoutFiles(std::span<const PlannedUnit> units, const std::set<std::string_view>& paths,
                      std::vector<bool>& changed) {
  std::set<std::string, std::less<>> stems;
  PathEndings folders;
  for (const std::string_view path : paths) {
    if (!NameWords(path).says_test()) continue;
    stems.insert(StemWords(path).whole());
    folders.Add(FolderAround(path));
  }
  if (stems.empty()) return;
  const auto is_stem = [&](std::string_view part) { return stems.contains(part); };
  for (std::size_t index = 0; index < units.size(); ++index) {
    const NameWords name = UnitWords(units[index]);
    if (std::ranges::any_of(name.Parts(), is_stem) || !folders.Like(units[index].file).empty())
      changed[index] = true;
  }
}

}  // namespace

std::vector<double> RelatedByName(std::span<const PlannedUnit> units,
                                  std::span<const std::string> paths, const ClueWeights& weights) {
  std::vector<double> expected(units.size());
  if (paths.empty()) return expected;
  Clues clues;
  for (const std::string& path : paths) clues.AddPath(path, weights);
  for (UnitIndex index = 0; index < units.size(); ++index)
    clues.Find(UnitWords(units[index]), index);
  clues.ShareOut(expected);
  return expected;
}

std::vector<bool> InFilesNamedAfter(std::span<const PlannedUnit> units,
                                    std::span<const std::string> paths) {
  constexpr std::size_t kFewNamesakes = 3;
  std::vector<bool> named(units.size());
  if (paths.empty()) return named;
  std::set<std::string_view> files;
  for (const PlannedUnit& unit : units) files.insert(unit.file);
  std::map<std::string, std::vector<std::string_view>> by_stem;
  for (const std::string_view file : files) by_stem[StemWords(file).whole()].push_back(file);
  by_stem.erase("");
  std::set<std::string_view> chosen;
  for (const std::string& path : paths) {
    const auto namesakes = by_stem.find(StemWords(path).whole());
    if (namesakes == by_stem.end()) continue;
    for (const std::string_view file : namesakes->second) {
      if (namesakes->second.size() <= kFewNamesakes || FolderAround(file) == FolderAround(path))
        chosen.insert(file);
    }
  }
  for (std::size_t index = 0; index < units.size(); ++index)
    named[index] = chosen.contains(units[index].file);
  return named;
}

std::vector<bool> ChangedUnits(std::span<const PlannedUnit> units,
                               std::span<const std::string> paths) {
  std::vector<bool> changed(units.size());
  if (paths.empty()) return changed;
  PathEndings files;
  for (const std::string& path : paths) files.Add(path);
  std::set<std::string_view> unclaimed(paths.begin(), paths.end());
  for (std::size_t index = 0; index < units.size(); ++index) {
    const PlannedUnit& unit = units[index];
    for (const std::string_view path : files.Like(unit.file.empty() ? unit.id : unit.file)) {
      changed[index] = true;
      unclaimed.erase(path);
    }
  }
  MarkWithoutFiles(units, unclaimed, changed);
  return changed;
}

}  // namespace assay
