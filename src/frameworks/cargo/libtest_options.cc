#include "frameworks/cargo/libtest_options.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace assay {
namespace {

std::vector<std::string_view> FilterWordsOf(std::string_view name) {
  std::vector<std::string_view> words = Split(name, ' ');
  std::erase_if(words, [](std::string_view word) { return word.empty() || word.starts_with('-'); });
  return words;
}

// How many of some names hold a word.
class WordCounts {
 public:
  explicit WordCounts(std::span<const std::string> names) : names_(names) {}

  std::ptrdiff_t operator()(std::string_view word) {
    const auto [entry, is_new] = counts_.try_emplace(word);
    if (is_new) {
      entry->second = std::ranges::count_if(
          names_, [&](const std::string& name) { return name.contains(word); });
    }
    return entry->second;
  }

 private:
  std::span<const std::string> names_;
  std::map<std::string_view, std::ptrdiff_t> counts_;
};

}  // namespace

LibtestOptions LibtestOptions::Parse(std::span<const std::string> arguments) {
  static const RE2 kWithValue("--(skip|test-threads|format|color|logfile|shuffle-seed)|-Z");
  static const RE2 kOurs(
      "(?s)-q|--(quiet|no-?capture|show-output|report-time|shuffle)|"
      "--(test-threads|format|color|logfile|shuffle-seed)=.*");
  constexpr std::string_view kSkip = "--skip=";
  LibtestOptions options;
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    std::string word = arguments[at];
    if (RE2::FullMatch(word, kWithValue) && at + 1 < arguments.size())
      word += (word == "-Z" ? "" : "=") + arguments[++at];
    if (!word.starts_with('-')) {
      options.filters.push_back(std::move(word));
    } else if (word.starts_with(kSkip)) {
      options.skips.push_back(word.substr(kSkip.size()));
    } else if (word == "--exact") {
      options.exact = true;
    } else if (word == "--list") {
      options.lists = true;
    } else if (word != "--" && !RE2::FullMatch(word, kOurs)) {
      options.others.push_back(std::move(word));
    }
  }
  return options;
}

bool LibtestOptions::Selects(std::string_view test) const {
  const auto matches = [&](const std::string& filter) {
    return exact ? test == filter : test.contains(filter);
  };
  return (filters.empty() || std::ranges::any_of(filters, matches)) &&
         std::ranges::none_of(skips, matches);
}

LibtestOptions ChooseDocTests(std::span<const std::string> listed,
                              std::span<const std::string> wanted) {
  LibtestOptions chosen;
  if (wanted.size() == listed.size()) return chosen;
  WordCounts in_listed(listed);
  WordCounts in_wanted(wanted);
  std::set<std::string_view> filters;
  for (const std::string& name : wanted) {
    const std::vector<std::string_view> words = FilterWordsOf(name);
    if (words.empty()) return chosen;
    filters.insert(std::ranges::min(
        words, {}, [&](std::string_view word) { return in_listed(word) - in_wanted(word); }));
  }
  chosen.filters.assign(filters.begin(), filters.end());
  for (const std::string& name : listed) {
    if (!chosen.Selects(name)) continue;
    const std::vector<std::string_view> words = FilterWordsOf(name);
    const auto own =
        std::ranges::find_if(words, [&](std::string_view word) { return in_wanted(word) == 0; });
    if (own != words.end()) chosen.skips.emplace_back(*own);
  }
  return chosen;
}

}  // namespace assay
