#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/suite.h"

namespace assay {

// The suites of an assay.yaml, in its order. `frameworks` are the names that `framework:` may have.
// An error starts with "FILE:LINE:" and gives the accepted forms.
Result<std::vector<Suite>> ReadSuiteFile(const Path& path, std::span<const std::string> frameworks);
Result<std::vector<Suite>> ParseSuiteFile(const std::string& text, std::string_view name,
                                          std::span<const std::string> frameworks);

}  // namespace assay
