#pragma once

#include <string_view>

#include "base/process.h"

// The two signs of a full disk. Neither is enough alone: a program may die without a word, and the
// space may be free again by the time that the runner looks.
namespace assay {

// Under the current folder, or a temporary folder that these variables name.
bool IsDiskFull(const Environment& environment);

bool TellsOfFullDisk(std::string_view output);

}  // namespace assay
