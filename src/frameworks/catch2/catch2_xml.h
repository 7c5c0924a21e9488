#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

struct XML_ParserStruct;

namespace assay {

// Reads what Catch2's XML reporter writes, while it writes.
class Catch2Xml {
 public:
  struct Element {
    std::string name;
    std::map<std::string, std::string, std::less<>> attributes;
    std::string text;  // Its own, once it has ended.

    // Empty if it is absent.
    [[nodiscard]] std::string operator[](std::string_view attribute) const;
  };
  using Handler = std::function<void(const Element& element)>;

  Catch2Xml(Handler on_start, Handler on_end);
  Catch2Xml(const Catch2Xml&) = delete;
  Catch2Xml& operator=(const Catch2Xml&) = delete;
  ~Catch2Xml();

  // The first error is kept, and nothing after it is read.
  void Hear(std::string_view line);
  [[nodiscard]] const Result<>& status() const { return status_; }
  [[nodiscard]] bool complete() const { return complete_ && status_; }

 private:
  void Start(const char* name, const char** attributes);
  void End();

  XML_ParserStruct* parser_;
  Handler on_start_;
  Handler on_end_;
  std::vector<Element> open_;
  Result<> status_;
  bool complete_ = false;
};

}  // namespace assay
