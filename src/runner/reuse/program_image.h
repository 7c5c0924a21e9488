#pragma once

#include <string>

#include "base/result.h"

namespace assay::reuse {

// Returns a digest of a file as a program that is run. Of an ELF program, that leaves out the parts
// for debuggers that name the folder of its build. They differ in each checkout, and are not
// loaded.
Result<std::string> DigestOfProgram(const std::string& path);

}  // namespace assay::reuse
