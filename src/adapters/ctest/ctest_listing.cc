#include "adapters/ctest/ctest_listing.h"

#include <re2/re2.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

std::vector<std::string> TextsOf(const json::value& property) {
  std::vector<std::string> texts;
  for (const json::value& member : ItemsAt(property, "value")) {
    if (member.is_string()) texts.emplace_back(member.get_string());
  }
  return texts;
}

void AddProperty(client::Unit& unit, const json::value& property) {
  static const std::map<std::string_view, std::string_view> kBondKinds = {
      {"FIXTURES_SETUP", "fixture"},
      {"FIXTURES_REQUIRED", "fixture"},
      {"FIXTURES_CLEANUP", "fixture"},
      {"RESOURCE_LOCK", "lock"},
      {"DEPENDS", "test"}};
  const std::string name = TextAt(property, "name");
  if (name == "RUN_SERIAL") unit.exclusive = FlagAt(property, "value");
  if (name == "RESOURCE_GROUPS") unit.affinity_keys.emplace_back(kCtestResourcesBond);
  const auto kind = kBondKinds.find(name);
  if (kind == kBondKinds.end()) return;
  for (const std::string& member : TextsOf(property)) {
    unit.affinity_keys.push_back(Format("{} {}", kind->second, member));
  }
}

// The units and their labels. Nothing if the text has no JSON.
std::optional<CtestListing> ReadTests(std::string_view text) {
  // A warning may come first.
  const std::size_t start = text.starts_with("{\n") ? 0 : text.find("\n{\n");
  const auto read = ParseJson(ToValidUtf8(text.substr(std::min(start, text.size()))));
  if (!read) return std::nullopt;
  CtestListing listing{.tests = ItemsAt(*read, "tests")};
  for (const json::value& test : listing.tests) {
    client::Unit& unit = listing.units.emplace_back(client::Unit{.id = TextAt(test, "name")});
    unit.affinity_keys.push_back("test " + unit.id);
    std::vector<std::string>& labels = listing.labels.emplace_back();
    for (const json::value& property : ItemsAt(test, "properties")) {
      AddProperty(unit, property);
      if (TextAt(property, "name") == "LABELS") labels = TextsOf(property);
    }
  }
  return listing;
}

void Number(CtestListing& listing, std::vector<int> numbers) {
  listing.numbers = std::move(numbers);
  for (client::Position position = 0; position < listing.numbers.size(); ++position) {
    listing.positions[listing.numbers[position]] = position;
  }
}

}  // namespace

std::vector<int> ParseCtestNumbers(std::string_view printed) {
  static const RE2 kLine(R"((?m)^ +Test +#(\d+): )", RE2::Latin1);
  std::vector<int> numbers;
  re2::StringPiece rest(printed.data(), printed.size());
  for (int number = 0; RE2::FindAndConsume(&rest, kLine, &number);) numbers.push_back(number);
  return numbers;
}

Result<CtestListing> ParseCtestListing(std::string_view text, std::string_view printed) {
  std::vector<int> numbers = ParseCtestNumbers(printed);
  std::optional<CtestListing> read = ReadTests(text);
  if (!read && numbers.empty()) return CtestListing();
  if (!read) return Invalid("ctest did not list its tests; Assay needs CMake 3.18 or later");
  CtestListing listing = std::move(*read);
  if (listing.units.size() < numbers.size())
    return Invalid(
        "some of CTest's tests are not available in this configuration; name one with -C");
  if (listing.units.size() > numbers.size())
    return Invalid("ctest -N did not print the tests; is its preset quiet?");
  Number(listing, std::move(numbers));
  static const RE2 kProject("(?m)^Test project (.*)$", RE2::Latin1);
  std::string folder;
  RE2::PartialMatch(re2::StringPiece(printed.data(), printed.size()), kProject, &folder);
  listing.folder = folder;
  return listing;
}

CtestListing ParseWholeCtestListing(std::string_view text, Path folder) {
  CtestListing listing = ReadTests(text).value_or(CtestListing());
  std::vector<int> numbers(listing.units.size());
  std::iota(numbers.begin(), numbers.end(), 1);
  Number(listing, std::move(numbers));
  listing.folder = std::move(folder);
  return listing;
}

Result<std::string> CtestSelection(const CtestListing& listing, const std::vector<int>& countable,
                                   const std::vector<client::Position>& wanted) {
  std::map<int, int> places;
  for (int place = 1; const int number : countable) places[number] = place++;
  std::set<int> chosen;
  std::set<client::Position> seen(wanted.begin(), wanted.end());
  for (std::vector<client::Position> open = wanted; !open.empty();) {
    const client::Position position = open.back();
    open.pop_back();
    if (const auto place = places.find(listing.numbers[position]); place != places.end()) {
      chosen.insert(place->second);
      continue;
    }
    // A fixture that the filters leave out has no place. It runs with the tests that need it.
    for (const std::string& bond : listing.units[position].affinity_keys) {
      for (client::Position other = 0; bond.starts_with("fixture") && other < listing.units.size();
           ++other) {
        if (std::ranges::count(listing.units[other].affinity_keys, bond) > 0 &&
            seen.insert(other).second)
          open.push_back(other);
      }
    }
  }
  // With no place after the zeros, CTest would run everything.
  if (chosen.empty())
    return Fail(ErrorCode::kUnavailable, "ctest has no way to select these tests");
  std::string selection = "0,0,0";
  for (const int place : chosen) selection += Format(",{}", place);
  return selection + "\n";
}

}  // namespace assay
