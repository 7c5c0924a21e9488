#pragma once

#include "cli/backends/server_link.h"
#include "model/submission.h"

namespace assay {

// Gives each submission its source: the git URL of the options, or else a bundle of its folder,
// which is uploaded unless the server has it.
Result<> AttachSources(ServerLink& link, const Workspace& workspace, const Options& options,
                       std::vector<Submission>& submissions);

}  // namespace assay
