#pragma once

#include <boost/json/value.hpp>
#include <span>

#include "base/process.h"

// Carries gcov's counts between runners, and between runs. Otherwise the programs add them up by
// themselves.
namespace assay {

// Whether this machine can add up the counts of a program.
bool CanMergeGcovData(const Path& program, const Environment& environment);

// The .gcda files that processes wrote with GCOV_PREFIX set to `prefix`, as an object by path.
// `folder` is the suite's, and `environment` the user's own.
Result<boost::json::object> PackGcovData(const Path& prefix, const Path& folder,
                                         const Environment& environment);

// Adds the "gcov" object of each record to the counts that are there, with gcov-tool.
Result<> MergeGcovData(std::span<const boost::json::value> records, const Path& folder,
                       const Path& scratch, const Environment& environment);

}  // namespace assay
