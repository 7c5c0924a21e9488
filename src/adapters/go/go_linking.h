#pragma once

#include <span>
#include <string>
#include <string_view>

#include "adapters/go/go_session.h"

// Stands between go and its linker while results are reused. It digests what goes into each test
// program, and puts off the link of one that has passed before, until something must run it.
namespace assay {

inline constexpr std::string_view kGoToolStandIn = "go-tool";
// The name under which a test program is an input.
inline constexpr const char* kGoProgramFact = "the test program";

// Whether a digest can cover all that the command's flags put into its test programs.
bool CanDigestGoPrograms(const GoCommand& command);

// The stand-in that go starts through -toolexec, with a tool and its arguments.
Result<int> GoToolStandIn(std::span<const std::string> argv);

// Returns the digest of a test program, or an empty text if it has none.
std::string GoProgramDigest(const Path& program);
// Whether a source has changed since go started, so that the digest may not be this program's.
bool IsGoDigestInDoubt(const Path& program, const GoSession& session);
// Links a test program, if that was put off. Safe to call from several threads.
Result<> LinkGoProgram(const Path& program);

}  // namespace assay
