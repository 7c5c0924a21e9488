#include "adapters/ctest/ctest_reuse.h"

#include <re2/re2.h>

#include <algorithm>

#include "adapters/client/trace_marks.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {

std::string DescribeCtestTest(const boost::json::value& test) {
  std::string text = JsonText(ValueAt(test, "command"));
  Path folder;
  boost::json::array required;
  for (const boost::json::value& property : ItemsAt(test, "properties")) {
    const std::string name = TextAt(property, "name");
    // CTest learns the cost from earlier runs.
    if (name != "COST") text += JsonText(property);
    if (name == "WORKING_DIRECTORY") folder = TextAt(property, "value");
    if (name == "REQUIRED_FILES") required = ItemsAt(property, "value");
  }
  required.emplace_back(".");
  for (const boost::json::value& file : required)
    text += file.is_string() && Exists(folder / file.get_string().c_str()) ? "+" : "-";
  return text;
}

client::ReuseTerms CtestReuseTerms(const CtestListing& listing, const CtestOptions& options,
                                   const Path& variables, const Environment& original) {
  if (options.dashboard) return {.never = "a dashboard reports on this build's own run"};
  if (options.repeat == "until-fail") return {.never = "the command repeats its tests"};
  if (std::ranges::any_of(listing.units, [](const client::Unit& unit) {
        return std::ranges::count(unit.affinity_keys, kCtestResourcesBond) > 0;
      }))
    return {.never = "CTest hands out RESOURCE_GROUPS"};
  const Result<std::string> left = ReadFile(variables, kMaxListingBytes);
  if (!left) return {.never = "this CTest cannot load Assay's library"};
  Environment changed;
  for (const std::string_view setting : Split(*left, '\0')) {
    if (const std::size_t equals = setting.find('='); equals != std::string_view::npos)
      changed[std::string(setting.substr(0, equals))] = setting.substr(equals + 1);
  }
  return {.facts = {{"a variable that CTest sets", client::VariablesChanged(original, changed)}}};
}

bool IsBuiltByClang(const Path& folder) {
  static const RE2 kClang(R"((?m)^CMAKE_(C|CXX)_COMPILER(_AR)?:\w+=.*(clang|llvm))", RE2::Latin1);
  return RE2::PartialMatch(ReadFile(folder / "CMakeCache.txt", kMaxListingBytes).value_or(""),
                           kClang);
}

}  // namespace assay
