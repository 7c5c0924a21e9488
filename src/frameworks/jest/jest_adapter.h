#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Jest();

}  // namespace assay
