#include "cli/explanation_view.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "cli/wording.h"

namespace assay {

namespace json = boost::json;

void PrintExplanation(const Console& console, const Run& run, const Explanation& explanation) {
  console.Line(Format("{} {} in {}", console.Paint(Style::kBold, run.id), StateOf(run),
                      FormatDuration(explanation.wall)));
  if (run.listed()) console.Line(DescribePlan(run));
  if (!run.waiting_for.empty()) console.Line("A shard is waiting for " + run.waiting_for);
  console.Line();
  const auto phase = [&](std::string_view name, Duration duration, std::string_view meaning) {
    const double share = 100 * Seconds(duration) / std::max(Seconds(explanation.wall), 1e-6);
    console.Line(
        Format("  {:<9}{:>8}{:>5.0f}%  {}", name, FormatDuration(duration), share, meaning));
  };
  phase("waiting", explanation.phases.waiting, "for CPU and memory");
  phase("start-up", explanation.phases.start_up, "setup, and listing the tests");
  phase("tests", explanation.phases.tests,
        Format("{} if run one after another", FormatDuration(explanation.in_tests)));
  phase("retries", explanation.phases.retries, "after the last first attempt");

  console.Line("\n  shard  try  started  start-up  in tests    ended  results");
  for (const Explanation::Shard& shard : explanation.shards) {
    const ShardAttempt& attempt = *shard.attempt;
    console.Line(Format("  {:>5}{:>5}{:>9}{:>10}{:>10}{:>9}{:>9}{}", attempt.shard,
                        attempt.shard_try, FormatDuration(shard.starts_at),
                        FormatDuration(shard.start_up), FormatDuration(shard.in_tests),
                        attempt.ended ? FormatDuration(shard.ends_at) : "-", Grouped(shard.results),
                        attempt.cause ? Format("  {}: {}", Name(*attempt.cause),
                                               PrintableLine(FirstLine(attempt.message)))
                                      : ""));
  }
  if (!explanation.longest || explanation.slowest_test == nullptr) return;
  console.Line(Format("\nLongest: {}.", DescribeLongest(*explanation.longest)));
  if (!explanation.longest->sets_the_length) {
    console.Line(
        "Nothing took more than a shard's share, so the amount of work set the run's length.");
  }
  const TestResult& slowest = *explanation.slowest_test;
  console.Line(Format("Slowest test: {} took {}.", TestLabel(slowest.test, slowest.occurrence),
                      FormatDuration(slowest.duration)));
}

std::string ExplanationJson(const Run& run, const Explanation& explanation) {
  json::array shards;
  for (const Explanation::Shard& shard : explanation.shards) {
    const ShardAttempt& attempt = *shard.attempt;
    shards.push_back(
        {{"shardIndex", attempt.shard},
         {"try", attempt.shard_try},
         {"startedMs", Milliseconds(shard.starts_at)},
         {"setupMs", Milliseconds(attempt.setup)},
         {"startUpMs", Milliseconds(shard.start_up)},
         {"inTestsMs", Milliseconds(shard.in_tests)},
         {"endedMs", Milliseconds(shard.ends_at)},
         {"results", shard.results},
         {"failureCause", attempt.cause ? json::value(Name(*attempt.cause)) : json::value()},
         {"message", attempt.message}});
  }
  const Explanation::Phases& phases = explanation.phases;
  json::object object = {{"runId", run.id},
                         {"durationMs", Milliseconds(explanation.wall)},
                         {"inTestsMs", Milliseconds(explanation.in_tests)},
                         {"guessedDurations", run.guessed_units},
                         {"phases",
                          {{"waitingMs", Milliseconds(phases.waiting)},
                           {"startUpMs", Milliseconds(phases.start_up)},
                           {"testsMs", Milliseconds(phases.tests)},
                           {"retriesMs", Milliseconds(phases.retries)}}},
                         {"shards", std::move(shards)}};
  if (const auto& longest = explanation.longest) {
    object["longest"] = {{"name", longest->name},
                         {"durationMs", Milliseconds(longest->duration)},
                         {"setsRunLength", longest->sets_the_length},
                         {"splitSavesMs", Milliseconds(longest->split_saves)}};
  }
  if (const TestResult* slowest = explanation.slowest_test) {
    object["slowestTest"] = {{"test", slowest->test},
                             {"durationMs", Milliseconds(slowest->duration)}};
  }
  return ValidUtf8(json::serialize(object));
}

}  // namespace assay
