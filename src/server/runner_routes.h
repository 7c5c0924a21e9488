#pragma once

#include "base/http.h"
#include "platform/platform.h"

namespace assay {

// The runner's protocol over HTTP. `platform` must outlive the service.
HttpService RunnerRoutes(Platform& platform);

}  // namespace assay
