#pragma once

#include <string>
#include <vector>

#include "frameworks/adapter.h"

namespace assay {

std::vector<std::string> FrameworkNames();

// The one that the suite names, or else the first that recognises its command.
Result<Framework> ChooseFramework(const Suite& suite, const Environment& environment);

}  // namespace assay
