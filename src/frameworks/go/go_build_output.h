#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/run.h"

namespace assay {

// Follows the user's command while it builds, with or without -json.
class GoBuildOutput {
 public:
  void Hear(std::string_view line);

  // One for each package that does not build.
  [[nodiscard]] std::vector<SuiteError> Errors() const;
  // The packages that built, and that go then called passed or failed.
  [[nodiscard]] std::size_t judged() const { return judged_; }

 private:
  void HearText(std::string_view line);

  std::size_t judged_ = 0;
  std::vector<std::string> broken_;
  std::string heading_;
  std::map<std::string, std::string> complaints_;  // By the package that the compiler named.
};

}  // namespace assay
