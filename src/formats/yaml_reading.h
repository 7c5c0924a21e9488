#pragma once

#include <yaml-cpp/yaml.h>

#include <span>
#include <string>
#include <vector>

#include "base/result.h"

// Strict reading of YAML. Each error's message starts with the line number.
namespace assay::yaml {

// A value, and the key or list item that it stands under.
struct Entry {
  std::string key;
  int line = 1;
  YAML::Node value;

  // "LINE: KEY: message"
  [[nodiscard]] std::unexpected<Error> Refuse(std::string_view message) const;

  template <typename T>
  [[nodiscard]] Result<T> Locate(Result<T> result) const {
    if (!result) return Refuse(result.error().message);
    return result;
  }
};

// The text must hold one document.
Result<Entry> Load(std::string text);

// A mapping's entries, with `<<` merged in. Refuses a repeated key, which yaml-cpp accepts, and,
// when `known` is given, any other key. `example` shows the accepted form.
Result<std::vector<Entry>> Mapping(const Entry& entry, std::string_view example,
                                   std::span<const std::string> known = {});
Result<std::string> Scalar(const Entry& entry);
// A list of scalars, or one scalar.
Result<std::vector<std::string>> Scalars(const Entry& entry);

}  // namespace assay::yaml
