#include "runner/usage.h"

#include <sys/resource.h>

#include <algorithm>

#include "base/text.h"

namespace assay {
namespace {

// A shorter attempt is mostly start-up.
constexpr Duration kLeastTimeToJudgeCpu = 10s;

Duration LengthOf(const timeval& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_usec);
}

}  // namespace

Resources MeasureUse(Duration wall, const Path& group) {
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access): glibc's own layout.
  Resources used{.memory_bytes = children.ru_maxrss * 1024};
  if (wall >= kLeastTimeToJudgeCpu) {
    const Duration busy = LengthOf(children.ru_utime) + LengthOf(children.ru_stime);
    used.milli_cpu = std::max<std::int64_t>(1, 1000 * busy / wall);
  }
  if (group.empty()) return used;
  // That was the largest single process. The group's peak covers all, and the files they cached.
  for (const char* name : {"memory.peak", "memory.max_usage_in_bytes"}) {
    const auto peak = ParseInteger(Trim(ReadFile(group / name, 64).value_or("")));
    used.memory_bytes = std::max(used.memory_bytes, peak.value_or(0));
  }
  return used;
}

}  // namespace assay
