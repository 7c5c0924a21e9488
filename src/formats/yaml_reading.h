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
Result<std::vector<Entry>> Items(const Entry& entry);
Result<std::string> Scalar(const Entry& entry);
// A list of scalars, or one scalar.
Result<std::vector<std::string>> Scalars(const Entry& entry);

// A mapping with fixed keys. One whose value is null counts as absent.
class Record {
 public:
  static Result<Record> Read(const Entry& entry, const std::vector<std::string>& known);

  [[nodiscard]] const Entry* Find(std::string_view key) const;
  [[nodiscard]] Result<Entry> Require(std::string_view key) const;

 private:
  Record(const Entry& whole, std::vector<Entry> members)
      : whole_{whole.key, whole.line, {}}, members_(std::move(members)) {}

  Entry whole_;
  std::vector<Entry> members_;
};

}  // namespace assay::yaml
