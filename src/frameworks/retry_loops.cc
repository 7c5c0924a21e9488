#include "frameworks/retry_loops.h"

#include <re2/re2.h>

#include <algorithm>
#include <string>

#include "base/text.h"
#include "frameworks/registry.h"
#include "model/warnings.h"

namespace assay {
namespace {

bool ShellRetries(const Command& command) {
  static const RE2 kLoop(R"((?s)\bdo\b.*&&\s*(break|exit 0)|(^|[;&]\s*)retry\s)");
  const std::string line = command.Text();
  const std::size_t bars = line.find("||");
  const bool said_twice = bars != std::string::npos &&
                          Trim(line.substr(bars + 2)).starts_with(Trim(line.substr(0, bars)));
  return said_twice || RE2::PartialMatch(line, kLoop);
}

}  // namespace

std::vector<Warning> FindRetryLoops(const Repository& repository, const Suite& suite,
                                    const Environment& environment) {
  // A framework may retry by itself even where Assay only reads its reports.
  const Suite bare{.command = suite.command,
                   .framework = suite.framework == "command" ? "" : suite.framework};
  const Framework framework = ChooseFramework(bare, environment).value_or(Framework());
  std::vector<RetryLoop> loops;
  if (framework.find_retries != nullptr) loops = framework.find_retries(repository, suite);
  if (ShellRetries(suite.command)) loops.push_back({.where = "the command", .what = "the shell"});
  std::vector<Warning> warnings(loops.size());
  std::ranges::transform(loops, warnings.begin(), [](const RetryLoop& loop) {
    return Warn(Habit::kRetryLoop, Format("{} has a retry loop: {}", loop.where, loop.what));
  });
  return warnings;
}

}  // namespace assay
