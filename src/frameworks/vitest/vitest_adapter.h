#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Vitest();

}  // namespace assay
