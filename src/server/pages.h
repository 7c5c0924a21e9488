#pragma once

#include <optional>
#include <string_view>

#include "net/http_messages.h"

// The web application, which is built into the program.
namespace assay {

// One of its files, or the application itself for an address that is not the API's.
std::optional<Reply> PageFor(const Request& request);

// The report in one file, with a mark where its data goes. See web/src/report/data.ts.
std::string_view ReportTemplate();

}  // namespace assay
