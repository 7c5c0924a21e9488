#include "reports/count_wording.h"

#include "base/text.h"

namespace assay {

std::string DescribeCounts(const Run& run) {
  const Counts counts = CountsSoFar(run);
  std::vector<std::string> parts;
  if (!run.errors.empty()) parts.push_back(Plural(std::ssize(run.errors), "suite error"));
  if (counts.failed > 0) parts.push_back(WithThousands(counts.failed) + " failed");
  if (counts.missing > 0) parts.push_back(WithThousands(counts.missing) + " missing");
  parts.push_back(WithThousands(counts.passed) + " passed");
  if (counts.flaky > 0) parts.back() += Format(" ({} flaky)", WithThousands(counts.flaky));
  if (counts.quarantined > 0) parts.push_back(WithThousands(counts.quarantined) + " quarantined");
  if (counts.skipped > 0) parts.push_back(WithThousands(counts.skipped) + " skipped");
  const std::string reused =
      counts.reused > 0 ? Format(" [{} reused]", WithThousands(counts.reused)) : "";
  return Join(parts, ", ") + reused;
}

}  // namespace assay
