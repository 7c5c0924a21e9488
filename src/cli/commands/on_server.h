#pragma once

#include "cli/backends/server_link.h"
#include "cli/exit_code.h"

namespace assay {

// What the commands for a server's tokens, secrets and schedules have in common.

Result<boost::json::value> CallServer(const Options& options, std::string method, std::string path,
                                      const boost::json::value& body = {});

// Prints the items of /v1/COLLECTION.
Result<ExitCode> ListOnServer(const Options& options, const std::string& collection,
                              const std::vector<std::string>& columns);
// Deletes /v1/COLLECTION/NAME.
Result<ExitCode> DeleteOnServer(const Options& options, const std::string& collection);

// Prints the answer as JSON, or else the words, which may hold users' text.
ExitCode Confirm(const Options& options, const boost::json::value& answer, std::string_view words);

}  // namespace assay
