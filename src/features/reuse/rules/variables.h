#pragma once

#include <map>
#include <span>
#include <string>

#include "features/reuse/rules/places.h"

namespace assay::reuse {

// Inputs from outside the trace: a digest for each name, such as "the variable TZ".
using Facts = std::map<std::string, std::string>;

std::string FactDigest(std::string_view value);

// Adds each variable, except Assay's own, the shell's, CI's ids for the job, and those that match
// `ignored`, where * stands for any letters.
void AddVariables(const std::map<std::string, std::string>& variables,
                  std::span<const std::string> ignored, const Places& places, Facts& facts);

}  // namespace assay::reuse
