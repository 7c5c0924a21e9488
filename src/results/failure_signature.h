#pragma once

#include <string>

#include "model/test_result.h"

namespace assay {

// What stays the same when a test fails in the same way again.
Signature SignatureOf(const Observation& failure);

// Numbers, addresses and random hex become #.
std::string MaskNumbers(std::string text);

}  // namespace assay
