#include "server/call.h"

namespace assay {

Routes HabitRoutes() { return {}; }

}  // namespace assay
