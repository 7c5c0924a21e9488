#pragma once

#include <optional>
#include <string>

#include "features/recovery/rules/recovery.h"

namespace assay {

// Each gives "-" where there is no number.
std::string SecondsText(std::optional<double> seconds);
std::string ShareText(std::optional<double> share);

// The shares always stand beside the mean.
void PrintRecoverySummary(const RecoverySummary& summary);

}  // namespace assay
