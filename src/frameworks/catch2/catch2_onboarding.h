#pragma once

#include <vector>

#include "frameworks/repository.h"

namespace assay {

// A suite for each CMake program that links Catch2, unless CTest already runs the tests.
std::vector<Draft> DraftCatch2(const Repository& repository);

}  // namespace assay
