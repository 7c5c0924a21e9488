#pragma once

#include <cstdint>

#include "base/result.h"
#include "model/run.h"

namespace assay {

enum class ExitCode : std::uint8_t {
  kDone = 0,
  kFailed = 1,
  kRefused = 2,     // Bad usage, configuration or input.
  kIncomplete = 3,  // The environment or the platform kept tests from a verdict.
  kNoTests = 4,
  kCancelled = 5,
};

ExitCode ExitCodeOf(Verdict verdict);
ExitCode ExitCodeOf(const Error& error);
// Cancelled, then failed, incomplete, empty and passed.
ExitCode Worse(ExitCode one, ExitCode other);

}  // namespace assay
