#include "features/recovery/cli/view.h"

#include "base/clock.h"
#include "base/text.h"
#include "cli/console.h"

namespace assay {

std::string SecondsText(std::optional<double> seconds) {
  if (!seconds) return "-";
  return *seconds == 0 ? "0s" : FormatDuration(FromSeconds(*seconds));
}

std::string ShareText(std::optional<double> share) {
  return share ? Format("{:.3g}%", 100 * *share) : "-";
}

void PrintRecoverySummary(const RecoverySummary& summary) {
  if (summary.events == 0) return;
  const Console out = Console::Out();
  out.Line(Format("{}: {} with no degradation", Plural(summary.events, "event"),
                  ShareText(summary.no_degradation_share)));
  if (!summary.unrecovered_share) return;
  out.Line(Format("of the degraded: {} unrecovered; with those, the mean is at least {}",
                  ShareText(summary.unrecovered_share), SecondsText(summary.mean_at_least)));
  if (!summary.mean) return;
  out.Line(Format("of the recovered: mean {}, median {}, 95th percentile {}",
                  SecondsText(summary.mean), SecondsText(summary.median),
                  SecondsText(summary.p95)));
}

}  // namespace assay
