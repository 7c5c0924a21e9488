#include "server/call.h"

namespace assay {

Routes ReleaseRoutes() { return {}; }

}  // namespace assay
