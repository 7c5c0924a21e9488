#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Playwright();

}  // namespace assay
