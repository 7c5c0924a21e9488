#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Pytest();

}  // namespace assay
