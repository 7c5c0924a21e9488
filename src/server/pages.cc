#include "server/pages.h"

namespace assay {

std::optional<Reply> PageFor(const Request& /*request*/) { return std::nullopt; }

std::string_view ReportTemplate() { return {}; }

}  // namespace assay
