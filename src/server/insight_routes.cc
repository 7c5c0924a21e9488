#include "server/call.h"

namespace assay {

Routes InsightRoutes() { return {}; }

}  // namespace assay
