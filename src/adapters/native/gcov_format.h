#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// Each build gives its .gcno files a new stamp, and its functions identities that depend on its
// folder. gcov takes a .gcda file only with the same ones.
namespace assay {

struct GcovNotes {
  struct Function {
    std::uint32_t ident = 0;
    std::uint32_t line_checksum = 0;
    std::uint32_t graph_checksum = 0;
  };

  std::uint32_t stamp = 0;
  std::vector<Function> functions;
};

// The major version of the GCC whose format a .gcno or .gcda file has.
int GccVersionOf(std::string_view file);
GcovNotes ReadGcovNotes(std::string_view notes);

// Whether two .gcda files are of the same build of their code.
bool IsSameGcovBuild(std::string_view counts, std::string_view others);

// Replaces the identity of each function in a .gcda file with its place among the `notes`.
std::string DetachFromBuild(std::string counts, const GcovNotes& notes);
// Undoes that for another build of the same code. It is an error if the code differs.
Result<std::string> AttachToBuild(std::string counts, const GcovNotes& notes);

}  // namespace assay
