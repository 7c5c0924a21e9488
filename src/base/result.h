#pragma once

#include <cstdint>
#include <expected>
#include <string>
#include <utility>

#include "base/format.h"

namespace assay {

enum class ErrorCode : std::uint8_t {
  kInvalid,        // The input is at fault; sending it again will not help.
  kNotFound,       // The named thing does not exist.
  kLeaseLost,      // The caller no longer owns its shard attempt.
  kUnavailable,    // The machine is at fault: a full disk, a closed socket.
  kUnknownCaller,  // No token, or one that is not in force.
  kForbidden,      // The caller is known, and may not.
  kConflict,       // It contradicts what is stored.
  kTooMany,        // Over a limit of rate or number; it may work later.
};

struct Error {
  ErrorCode code = ErrorCode::kInvalid;
  std::string message;
};

template <typename T = void>
using Result = std::expected<T, Error>;

template <typename... Args>
std::unexpected<Error> Fail(ErrorCode code, fmt::format_string<Args...> pattern, Args&&... args) {
  return std::unexpected(Error{code, Format(pattern, std::forward<Args>(args)...)});
}

template <typename... Args>
std::unexpected<Error> Invalid(fmt::format_string<Args...> pattern, Args&&... args) {
  return Fail(ErrorCode::kInvalid, pattern, std::forward<Args>(args)...);
}

}  // namespace assay

// Yields the value of a Result, or returns its error from the enclosing function.
#define ASSAY_TRY(...)                                                        \
  ({                                                                          \
    auto assay_tried = (__VA_ARGS__);                                         \
    if (!assay_tried) return std::unexpected(std::move(assay_tried).error()); \
    std::move(assay_tried).value();                                           \
  })
