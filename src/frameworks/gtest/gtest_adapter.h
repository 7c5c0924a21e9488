#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Gtest();

}  // namespace assay
