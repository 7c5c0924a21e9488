#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework AnyCommand();

}  // namespace assay
