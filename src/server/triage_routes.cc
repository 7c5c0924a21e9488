#include "server/call.h"

namespace assay {

Routes TriageRoutes() { return {}; }

}  // namespace assay
