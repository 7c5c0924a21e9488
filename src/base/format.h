#pragma once

#include <fmt/core.h>

#include <string>

namespace assay {

std::string FormatArguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, compiled in one file: Debian ships no static libfmt, and the runner is static.
template <typename... Args>
std::string Format(fmt::format_string<Args...> pattern, Args&&... args) {
  return FormatArguments(pattern, fmt::make_format_args(args...));
}

}  // namespace assay
