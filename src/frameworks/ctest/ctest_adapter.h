#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Ctest();

}  // namespace assay
