#pragma once

#include <string>
#include <vector>

#include "adapters/client/messages.h"
#include "adapters/go/go_package.h"

// What a Go package's results depend on, beside what its test program is seen to read.
namespace assay {

// The request that opens a start. `environment` is the one that go has.
client::StartRequest GoStartRequest(const Environment& environment);

// A package is one entry, which does not depend on what go read to build it.
client::ReuseTerms GoReuseTerms(const GoPackage& package, const GoSession& session);

// Under -coverpkg, a program also reports on packages that it does not link. Returns a digest of
// what go has left in `counters` about those, or an empty text if there are none.
std::string DigestUnlinkedGoCoverage(const Path& counters);

}  // namespace assay
