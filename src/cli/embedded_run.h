#pragma once

#include "cli/workspace.h"
#include "platform/platform.h"

namespace assay {

// Applies the command line's settings, starts the platform in this process, and stays until every
// run has ended and been reported. Returns the worst result.
Result<ExitCode> RunEmbedded(const Workspace& workspace, std::vector<Submission> submissions,
                             const Options& options);

}  // namespace assay
