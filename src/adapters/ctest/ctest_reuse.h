#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "adapters/client/messages.h"
#include "adapters/ctest/ctest_listing.h"
#include "adapters/ctest/ctest_options.h"

// What a CTest test depends on, beside what its own processes read. CTest itself reads every test's
// definition and looks at every program, so what it reads is left out, and these stand for it.
namespace assay {

// Returns a test's command and properties from --show-only=json-v1, with whether the paths exist
// that CTest checks before it starts the test.
std::string DescribeCtestTest(const boost::json::value& test);

// `variables` is the file in which the launcher has left the environment of the CTest that listed
// the tests. The scripts that define them may have changed it from `original`.
client::ReuseTerms CtestReuseTerms(const CtestListing& listing, const CtestOptions& options,
                                   const Path& variables, const Environment& original);

// Whether CMake has found Clang for the build in `folder`.
bool IsBuiltByClang(const Path& folder);

}  // namespace assay
