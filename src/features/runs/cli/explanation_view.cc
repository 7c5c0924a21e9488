#include "features/runs/cli/explanation_view.h"

#include "base/text.h"
#include "features/runs/cli/wording.h"

namespace assay {
namespace {

std::string HowItEnded(const ShardAttempt& attempt) {
  const std::string message = PrintableLine(FirstLine(attempt.message));
  if (attempt.cause) return Format("  {}: {}", Name(*attempt.cause), message);
  return attempt.preempted ? "  " + message : "";
}

void PrintReuse(const Console& console, const Run& run, const ReuseAccount& account) {
  console.Line(Format("\nReuse: {}.", DescribeReuse(run)));
  std::int64_t unnamed = account.files_run;
  for (const ReuseAccount::Reason& reason : account.reasons) {
    console.Line(Format("  {} ran for {} because {}:", Plural(reason.file_count, "file"),
                        FormatDuration(reason.took), PrintableLine(reason.why)));
    for (const std::string& file : reason.files) console.Line("    " + TestLabel(file, 1));
    unnamed -= std::ssize(reason.files);
  }
  if (unnamed > 0) console.Line(Format("  ... and {} more", WithThousands(unnamed)));
  if (!account.advice.empty())
    console.Line(Format("What most often defeated reuse: {}.", PrintableLine(account.advice)));
}

}  // namespace

void PrintExplanation(const Console& console, const Run& run, const Explanation& explanation) {
  console.Line(Format("{} {} in {}", console.Paint(Style::kBold, run.id), StateOf(run),
                      FormatDuration(explanation.wall)));
  if (run.listed()) console.Line(DescribePlan(run));
  if (!run.waiting_for.empty()) console.Line("Now " + DescribeWait(run));
  console.Line();
  const auto phase = [&](std::string_view name, Duration duration, std::string_view meaning) {
    const double share = 100 * Seconds(duration) / std::max(Seconds(explanation.wall), 1e-6);
    console.Line(
        Format("  {:<9}{:>8}{:>5.0f}%  {}", name, FormatDuration(duration), share, meaning));
  };
  phase("queue", explanation.phases.queue, "for quota or a lock");
  phase("capacity", explanation.phases.capacity, "for a machine with CPU and memory to spare");
  phase("start-up", explanation.phases.start_up, "setup, and listing the tests");
  phase("tests", explanation.phases.tests,
        Format("until the slowest shard ended; {} if run one after another",
               FormatDuration(explanation.in_tests)));
  phase("retries", explanation.phases.retries, "after the last first attempt");
  if (explanation.preemptions > 0) {
    console.Line(Format("  Preemption stopped {}, and for {} of the above none was running.",
                        Plural(explanation.preemptions, "shard"),
                        FormatDuration(explanation.paused)));
  }

  console.Line("\n  shard  try  started  start-up  in tests    ended  results");
  for (const Explanation::Shard& shard : explanation.shards) {
    const ShardAttempt& attempt = shard.attempt;
    console.Line(Format("  {:>5}{:>5}{:>9}{:>10}{:>10}{:>9}{:>9}{}", attempt.shard,
                        attempt.shard_try, FormatDuration(shard.starts_at),
                        FormatDuration(shard.start_up), FormatDuration(shard.in_tests),
                        attempt.ended ? FormatDuration(shard.ends_at) : "-",
                        WithThousands(shard.results), HowItEnded(attempt)));
  }
  if (explanation.reuse) PrintReuse(console, run, *explanation.reuse);
  if (!explanation.longest || !explanation.slowest_test) return;
  console.Line(Format("\nLongest: {}.", DescribeLongest(*explanation.longest)));
  if (!explanation.longest->sets_the_length) {
    console.Line(
        "Nothing took more than a shard's share, so the amount of work set the run's length.");
  }
  const TestResult& slowest = *explanation.slowest_test;
  console.Line(Format("Slowest test: {} took {}.", TestLabel(slowest.test, slowest.occurrence),
                      FormatDuration(slowest.duration)));
}

}  // namespace assay
