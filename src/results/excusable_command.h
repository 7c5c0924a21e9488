#pragma once

#include "base/result.h"
#include "model/suite.h"

namespace assay {

// Says why no failure of this command may be quarantined.
Result<> CheckExcusable(const Command& command);

}  // namespace assay
