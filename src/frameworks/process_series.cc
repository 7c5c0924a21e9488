#include "frameworks/process_series.h"

#include "base/text.h"
#include "model/limits.h"

namespace assay {

void ProcessAccount::KeepLine(std::string_view line) {
  AppendClipped(last_output, Format("{}\n", line), kMaxMessageBytes);
}

bool ProcessSeries::Admit(std::string_view program, const Termination& end,
                          const ProcessAccount& account) {
  failure_code_ = account.failure_code;
  const bool never_started = end.status.Is(126) || end.status.Is(127);
  if (end.Disturbed() || end.premature || never_started || account.test_running) {
    return false;
  }
  const bool succeeded = end.status.Is(0);
  const bool explained = succeeded || (account.failed && end.status.Is(account.failure_code));
  // Only the runner can tell whether the environment is to blame.
  const Suite& suite = shard_.claim().suite;
  if (!explained && !(suite.environment_patterns.empty() && suite.services.empty())) return false;

  failure_code_.reset();
  if (!explained || account.cut_off) {
    shard_.AddError(
        {.message = Format("{} {}{}", program, end.status.Describe(),
                           explained ? " before it had finished" : ", which no result explains"),
         .output = std::string(LastLines(account.last_output, 40))});
  }
  return !(account.failed && shard_.fail_fast());
}

}  // namespace assay
