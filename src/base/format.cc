#define FMT_HEADER_ONLY
#include "base/format.h"

#include <fmt/format.h>

namespace assay {

std::string FormatArguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

}  // namespace assay
