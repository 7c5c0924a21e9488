#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "model/run.h"

namespace assay {

enum class Status : std::uint8_t { kPassed, kFailed, kSkipped, kMissing, kQuarantined };
constexpr auto NamesOf(Status /*tag*/) {
  return std::to_array<std::string_view>({"passed", "failed", "skipped", "missing", "quarantined"});
}

// The attempts of one test, folded into what decides its final status.
class AttemptSummary {
 public:
  void Add(const TestResult& result);

  [[nodiscard]] Status status() const;
  [[nodiscard]] bool flaky() const { return status() == Status::kPassed && failed_by_itself_; }
  // A quarantine covered each failure that was its own.
  [[nodiscard]] bool waived() const { return failed_by_itself_ && !unwaived_; }
  // Its last attempt failed, so another could change its status.
  [[nodiscard]] bool open() const { return last_ == Outcome::kFailed; }
  [[nodiscard]] bool attempted() const { return last_.has_value(); }
  [[nodiscard]] bool reused() const { return reused_; }

 private:
  std::optional<Outcome> last_;
  bool reused_ = false;
  bool failed_by_itself_ = false;
  bool unwaived_ = false;
  bool disturbed_ = false;
};

// Adds one test to the counts, or with `sign` -1 takes it out.
void Count(Counts& counts, const AttemptSummary& standing, int sign = 1);

struct Evidence {
  Counts counts;
  bool listed = false;
  std::int64_t unaccounted_units = 0;
  std::vector<Cause> suite_errors;
};

Verdict Judge(const Evidence& evidence, bool fail_on_flaky);

}  // namespace assay
