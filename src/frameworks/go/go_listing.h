#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "model/run.h"

namespace assay {

// For each test function in a folder's *_test.go, the names of the files that declare one so
// called.
using GoDeclarations = std::map<std::string, std::vector<std::string>, std::less<>>;
GoDeclarations FindGoDeclarations(const Path& folder);

// The tests among the lines of -test.list, where TestMain may have printed too.
std::vector<std::string> ParseGoListing(std::span<const std::string> lines,
                                        const GoDeclarations& declared);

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
