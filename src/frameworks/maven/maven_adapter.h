#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Maven();

}  // namespace assay
