#include "frameworks/gtest/gtest_filter.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace assay {
namespace {

std::string AsPattern(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return std::string_view(":-*\r\n").contains(letter); }, '?');
  return name;
}

bool Matches(std::string_view pattern, std::string_view name) {
  return std::ranges::equal(pattern, name,
                            [](char want, char have) { return want == '?' || want == have; });
}

}  // namespace

std::string GtestFilter(std::span<const Unit> units, std::span<const Task> wanted) {
  std::set<std::string_view> names;
  std::vector<std::string> patterns;
  std::vector<std::string> loose;
  for (const Task& task : wanted) {
    names.insert(units[task.position].id);
    patterns.push_back(AsPattern(units[task.position].id));
    if (patterns.back().contains('?')) loose.push_back(patterns.back());
  }
  std::vector<std::string> excluded;
  for (const Unit& unit : units) {
    const auto lets_in = [&](const std::string& pattern) { return Matches(pattern, unit.id); };
    if (std::ranges::none_of(loose, lets_in) || names.contains(unit.id)) continue;
    const std::string pattern = AsPattern(unit.id);
    const auto would_exclude = [&](std::string_view name) { return Matches(pattern, name); };
    if (std::ranges::none_of(names, would_exclude)) excluded.push_back(pattern);
  }
  return Join(patterns, ":") + (excluded.empty() ? "" : "-" + Join(excluded, ":"));
}

}  // namespace assay
