#pragma once

#include <map>
#include <string>
#include <thread>
#include <vector>

#include "adapters/go/go_session.h"

// Digests the sources of the packages in the checkout. What Go compiles from them holds their
// absolute paths, and so would differ in another checkout.
namespace assay {

struct GoSources {
  std::string digest;    // Empty where only the compiled package can stand for itself.
  bool links_c = false;  // The linker reads more for it than what Go has compiled.
  Path folder;
  std::vector<std::string> files;  // Those that the digest covers.
};

// By import path. With its tests, a package is under GoTestedKey.
using GoSourcesMap = std::map<std::string, GoSources, std::less<>>;
std::string GoTestedKey(std::string_view import_path);

// Asks `go list` for the command's packages on a thread of its own, while go builds them.
Result<std::jthread> StartDigestingGoSources(const Path& go, const GoSession& session,
                                             const Environment& environment);
// Waits for that thread, from another process. The map is empty if the thread has failed.
GoSourcesMap AwaitGoSources(const GoSession& session);
// Whether a package's files may have changed since that thread started, so that the compiler may
// have read something else.
bool HasChangedSinceDigest(const GoSources& sources, const GoSession& session);

// Returns Go source without the words of its plain line comments, and without those at its end.
// Every token keeps its line and column.
std::string WithoutGoRemarks(std::string_view source);

}  // namespace assay
