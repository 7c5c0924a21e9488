#pragma once

#include "base/result.h"
#include "model/suite.h"
#include "model/test_result.h"

namespace assay {

// What stays the same when a test fails in the same way again.
Signature SignatureOf(const Observation& failure);

// Says why no failure of this command may be quarantined.
Result<> CheckExcusable(const Command& command);

// Numbers, addresses and random hex become #.
std::string MaskNumbers(std::string text);

}  // namespace assay
