#include "features/runs/cli/wording.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/words.h"

namespace assay {

std::string TestLabel(std::string_view test, int occurrence) {
  const std::string label = PrintableLine(Clip(test, 500));
  return occurrence > 1 ? Format("{} (occurrence {})", label, occurrence) : label;
}

std::string FirstLines(std::string_view text) {
  const auto lines = Split(Trim(text), '\n');
  std::vector<std::string> shown;
  for (std::size_t index = 0; index < std::min(lines.size(), kMessageLines); ++index) {
    shown.push_back(Clip(lines[index], 400));
  }
  if (lines.size() > kMessageLines) shown.emplace_back("...");
  return Printable(Join(shown, "\n"));
}

std::string DescribePlan(const Run& run) {
  if (run.suite.report == ReportKind::kNone) {
    return "the command counts as one test, judged by its exit code (report: none)";
  }
  if (run.dispatch == Dispatch::kStatic) {
    return Format("{}, split by the command itself", Plural(run.planned_units, "fixed shard"));
  }
  std::string noun = run.framework == "command" ? "listed test" : run.framework + " test";
  // These list what holds their tests.
  if (run.starts > 0 && IsAmong(run.framework, {"jest", "vitest", "maven"})) noun += " file";
  const std::string plan =
      Format("{} on {}", Plural(run.planned_units, noun), Plural(run.shards, "shard"));
  return Format("{}; {} guessed", plan, Plural(run.guessed_units, "duration"));
}

std::string DescribeWait(const Run& run) {
  const std::string place =
      run.position > 0 && run.on_server
          ? Format("; it is number {} in the queue of {}", run.position, run.tenant)
          : "";
  return PrintableLine(Format("a shard is waiting for {}{}", run.waiting_for, place));
}

std::string_view StateOf(const Run& run) {
  if (run.verdict) return Name(*run.verdict);
  return run.progress.live_shards > 0 ? "running" : "waiting";
}

std::string DescribeReuse(const Run& run) {
  if (run.counts.reused == 0) return "no test was reused";
  std::vector<std::pair<std::string, std::int64_t>> sources(run.reuse.from.begin(),
                                                            run.reuse.from.end());
  std::ranges::stable_sort(sources, std::greater<>(), &decltype(sources)::value_type::second);
  std::vector<std::string> runs;
  runs.reserve(sources.size());
  for (const auto& [id, tests] : sources) runs.push_back(PrintableLine(id));
  return Format("{} of {} reused from {}, which saved {} of test time",
                WithThousands(run.counts.reused), Plural(CountsSoFar(run).tests(), "test"),
                JoinFirstFew(runs), FormatDuration(run.reuse.saved));
}

std::string DescribeLongest(const Explanation::Longest& longest) {
  std::string text =
      Format("{} took {}", TestLabel(longest.name, 1), FormatDuration(longest.duration));
  if (longest.sets_the_length) text += ", and set the run's length";
  if (longest.split_saves > Duration()) {
    text += Format("; `splitBy: test` could save about {}", FormatDuration(longest.split_saves));
  }
  return text;
}

}  // namespace assay
