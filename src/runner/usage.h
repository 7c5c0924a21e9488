#pragma once

#include "base/clock.h"
#include "base/files.h"
#include "model/quantity.h"

namespace assay {

// What this process's ended descendants used, over `wall`. `group` is the folder of the control
// group that limits their memory, or empty. CPU stays zero where the time is too short to tell.
Resources MeasureUse(Duration wall, const Path& group);

}  // namespace assay
