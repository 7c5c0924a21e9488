#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Catch2();

}  // namespace assay
