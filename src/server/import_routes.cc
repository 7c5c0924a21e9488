#include "server/call.h"

namespace assay {

Routes ImportRoutes() { return {}; }

}  // namespace assay
