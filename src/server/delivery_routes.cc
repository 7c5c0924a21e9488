#include "server/call.h"

namespace assay {

Routes DeliveryRoutes() { return {}; }

}  // namespace assay
