#include "frameworks/ctest/ctest_listing.h"

#include <boost/json/parse.hpp>
#include <map>

#include "base/text.h"

namespace assay {
namespace {

namespace json = boost::json;

void AddProperty(Unit& unit, std::string_view name, const json::value& value) {
  static const std::map<std::string_view, std::string_view> kBondKinds = {
      {"FIXTURES_SETUP", "fixture"},
      {"FIXTURES_REQUIRED", "fixture"},
      {"FIXTURES_CLEANUP", "fixture"},
      {"RESOURCE_LOCK", "lock"},
      {"DEPENDS", "test"}};
  if (name == "RUN_SERIAL") unit.exclusive = value == true;
  if (name == "RESOURCE_GROUPS") unit.bonds.emplace_back("resource groups");
  const auto kind = kBondKinds.find(name);
  if (kind == kBondKinds.end()) return;
  for (const json::value& member : value.as_array()) {
    unit.bonds.push_back(
        ValidUtf8(Format("{} {}", kind->second, std::string_view(member.as_string()))));
  }
}

}  // namespace

Result<std::vector<Unit>> ParseCtestListing(std::string_view output) try {
  // A build step or a warning may come first.
  const std::size_t start = output.starts_with("{\n") ? 0 : output.find("\n{\n");
  const json::value listing = json::parse(output.substr(start));
  std::vector<Unit> units;
  for (const json::value& test : listing.at("tests").as_array()) {
    Unit& unit = units.emplace_back(Unit{.id = std::string(test.at("name").as_string())});
    unit.bonds.push_back("test " + unit.id);
    const json::value* properties = test.as_object().if_contains("properties");
    if (properties == nullptr) continue;
    for (const json::value& property : properties->as_array()) {
      AddProperty(unit, property.at("name").as_string(), property.at("value"));
    }
  }
  return units;
} catch (const std::exception&) {
  return Invalid(
      "the command did not list its tests; it must end with ctest, or pass its arguments on to it");
}

}  // namespace assay
