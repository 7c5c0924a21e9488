#pragma once

#include <yaml-cpp/yaml.h>

#include <boost/json/value.hpp>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"
#include "schema/choices.h"
#include "schema/table.h"

// Strict reading of YAML. Each error's message starts with the line number.
namespace assay::yaml {

// A value, and the key or list item that it stands under.
struct Entry {
  std::string key;
  int line = 1;
  YAML::Node value;

  // "LINE: KEY: message", with no line for a value that came from no file.
  [[nodiscard]] std::unexpected<Error> Refuse(std::string_view message) const;

  // Returns the entry under a key of this mapping, for an error's line. Its value is null if the
  // key is absent.
  [[nodiscard]] Entry At(std::string_view member) const;

  template <typename T>
  [[nodiscard]] Result<T> Locate(Result<T> result) const {
    if (!result) return Refuse(result.error().message);
    return result;
  }
};

// The text must hold one document.
Result<Entry> Load(std::string text);
Result<std::vector<Entry>> LoadEach(std::string text);
// For a document in another program's format. Its aliases may expand to 1,000,000 values.
Result<boost::json::value> AsJson(const Entry& entry);

// A mapping's entries, with `<<` merged in. Refuses a repeated key, which yaml-cpp accepts, and,
// when `known` is given, any other key. `example` shows the accepted form.
Result<std::vector<Entry>> Mapping(const Entry& entry, std::string_view example,
                                   std::span<const std::string> known = {});
// Anything but a list stands for a list of one.
std::vector<Entry> ItemsOrOne(const Entry& entry);
Result<std::string> Scalar(const Entry& entry);
// A list of scalars, or one scalar.
Result<std::vector<std::string>> Scalars(const Entry& entry);

Result<double> Number(const Entry& entry, double least, double most);
Result<bool> Flag(const Entry& entry);
// In any letter case, and given back as `choices` spells it.
Result<std::string> OneOf(const Entry& entry, const std::vector<std::string>& choices);
// As Kubernetes allows, which leaves little room for a slip to make a second name for one thing.
Result<std::string> Name(const Entry& entry);
// A mapping of scalars, whose keys could name variables.
Result<std::map<std::string, std::string>> Variables(const Entry& entry);

// Of http or https, and given back without a last slash.
Result<std::string> Url(const Entry& entry);

// The error has the line of the repeated item if `item_entries` are given, and else the list's.
template <typename T>
Result<> RefuseRepeatedNames(const Entry& list, const std::vector<T>& items,
                             std::span<const Entry> item_entries = {}) {
  std::set<std::string_view> names;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (names.insert(items[at].name).second) continue;
    const Entry& entry = at < item_entries.size() ? item_entries[at] : list;
    return entry.Refuse(Format("'{}' is used twice", items[at].name));
  }
  return {};
}

}  // namespace assay::yaml
