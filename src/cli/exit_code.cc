#include "cli/exit_code.h"

#include <algorithm>

namespace assay {

ExitCode ExitCodeOf(Verdict verdict) {
  switch (verdict) {
    case Verdict::kPassed:
      return ExitCode::kDone;
    case Verdict::kFailed:
      return ExitCode::kFailed;
    case Verdict::kEmpty:
      return ExitCode::kNoTests;
    case Verdict::kCancelled:
      return ExitCode::kCancelled;
    case Verdict::kIncomplete:
      break;
  }
  return ExitCode::kIncomplete;
}

ExitCode ExitCodeOf(const Error& error) {
  return error.code == ErrorCode::kUnavailable ? ExitCode::kIncomplete : ExitCode::kRefused;
}

ExitCode Worse(ExitCode one, ExitCode other) {
  static constexpr std::array kOrder = {ExitCode::kDone,       ExitCode::kNoTests,
                                        ExitCode::kIncomplete, ExitCode::kFailed,
                                        ExitCode::kRefused,    ExitCode::kCancelled};
  return std::ranges::max(one, other, {},
                          [](ExitCode code) { return std::ranges::find(kOrder, code); });
}

}  // namespace assay
