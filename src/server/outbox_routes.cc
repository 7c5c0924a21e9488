#include "server/call.h"

namespace assay {

Routes OutboxRoutes() { return {}; }

}  // namespace assay
