#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace assay {

// For each test function in a folder's *_test.go, the names of the files that declare one so
// called.
using GoDeclarations = std::map<std::string, std::vector<std::string>, std::less<>>;
GoDeclarations FindGoDeclarations(const Path& folder);

// The tests among the lines of -test.list, where TestMain may have printed too.
std::vector<std::string> ParseGoListing(std::span<const std::string> lines,
                                        const GoDeclarations& declared);

}  // namespace assay
