#pragma once

#include <map>
#include <span>
#include <string>

#include "features/reuse/rules/places.h"

namespace assay::reuse {

// Inputs from outside the trace: a digest for each name, such as "the variable TZ".
using Facts = std::map<std::string, std::string>;

inline constexpr std::string_view kVariableFact = "the variable ";
inline constexpr const char* kVersionFact = "the version of Assay";
inline constexpr const char* kUserFact = "the user who runs the tests";

// Whether no change to the source tree can alter the fact.
bool IsOfSurroundings(std::string_view fact);

std::string FactDigest(std::string_view value);

// Adds each variable, except Assay's own, the shell's, CI's ids for the job, and those that match
// `ignored`, where * stands for any letters. One that is not as `inherited` has it is named as the
// suite's, since a change to the source tree may have set it.
void AddVariables(const std::map<std::string, std::string>& variables,
                  const std::map<std::string, std::string>& inherited,
                  std::span<const std::string> ignored, const Places& places, Facts& facts);

}  // namespace assay::reuse
