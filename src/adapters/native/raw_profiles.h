#pragma once

#include <boost/json/value.hpp>
#include <set>
#include <string>

#include "adapters/native/llvm_profile.h"
#include "base/process.h"

// Carries the files that programs instrumented by LLVM write from the runners and the runs that
// ran the tests to the one that finishes the command. LLVM's own tools merge them there.
namespace assay {

// Where a program writes its profiles, with LLVM's placeholders. Empty if it writes none.
Path ProfilePattern(const Path& program, const Path& folder, const Environment& environment);

// A value for the variable that has all processes merge their profiles into a few files in
// `folder`.
std::string ProfilesInto(const Path& folder);
// Packs the files of such a folder, and removes them.
Result<boost::json::value> TakeProfiles(const Path& folder);

class ProfileWriter {
 public:
  // Writes packed profiles under names that fit `pattern`.
  Result<> Write(const boost::json::value& packed, const Path& pattern);

 private:
  std::set<Path> written_;
};

}  // namespace assay
