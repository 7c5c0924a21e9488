#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Cargo();

}  // namespace assay
