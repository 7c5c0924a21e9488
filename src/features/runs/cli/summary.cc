#include "features/runs/cli/summary.h"

#include <algorithm>
#include <exception>
#include <filesystem>
#include <set>
#include <utility>

#include "base/text.h"
#include "features/runs/cli/wording.h"
#include "features/runs/rules/explanation.h"
#include "features/triage/cli/view.h"

namespace assay {
namespace {

constexpr std::size_t kShownInFull = 20;
constexpr std::size_t kShownByName = 100;
constexpr std::size_t kCutOffShown = 10;
constexpr std::int64_t kFewFailures = 10;

// Triage only advises, so a summary does without it.
Result<TriageReport> CausesOf(RunClient& client, const Run& run) try {
  if (run.verdict == Verdict::kPassed ||
      run.counts.failed + run.counts.missing + run.counts.flaky == 0)
    return TriageReport();
  return client.Triage({.run_id = run.id});
} catch (const std::exception& error) {
  return Invalid("{}", error.what());
}

class Summary {
 public:
  Summary(const Console& console, const RunRecord& record, Result<TriageReport> causes)
      : console_(console), record_(record), causes_(std::move(causes)) {
    if (!causes_ || run_.counts.failed <= kFewFailures) return;
    for (const TriageCluster& cluster : causes_->clusters) {
      if (cluster.example.outcome.status != "failed") continue;
      for (const TestSummary& test : cluster.tests) echoes_.insert(test.test);
      echoes_.erase(cluster.example.test);
    }
  }

  void Print(TimePoint now) const {
    console_.Line();
    for (const SuiteError& error : run_.errors) PrintSuiteError(error);
    const std::vector<TestRecord> tests = TestsOf(record_);
    PrintTests(tests, "FAILED", Style::kRed,
               [](const AttemptSummary& test) { return test.status() == Status::kFailed; });
    PrintTests(tests, "QUARANTINED", Style::kYellow,
               [](const AttemptSummary& test) { return test.status() == Status::kQuarantined; });
    PrintTests(tests, "FLAKY", Style::kYellow,
               [](const AttemptSummary& test) { return test.flaky(); });
    if (run_.verdict) {
      PrintTests(tests, "MISSING", Style::kRed,
                 [](const AttemptSummary& test) { return test.status() == Status::kMissing; });
    }
    if (causes_) {
      PrintCauses(console_, *causes_);
    } else {
      Fact("causes", "not known: " + PrintableLine(FirstLine(causes_.error().message)));
    }
    PrintFacts(Explain(record_, now));
    PrintVerdict(now);
  }

 private:
  void PrintSuiteError(const SuiteError& error) const {
    console_.Line(
        Format("{} (cause: {})", console_.Paint(Style::kRed, "SUITE ERROR"), Name(error.cause)));
    console_.Block(FirstLines(error.message), 2);
    if (!error.output.empty()) console_.Block(LastLines(error.output, kMessageLines), 4);
    console_.Line();
  }

  void PrintTests(const std::vector<TestRecord>& tests, std::string_view heading, Style style,
                  bool (*wanted)(const AttemptSummary&)) const {
    std::size_t count = 0;
    std::size_t shown = 0;
    std::size_t in_full = 0;
    for (const TestRecord& test : tests) {
      if (!wanted(test.standing)) continue;
      ++count;
      // Those that a stop cut off are many, and all alike.
      const bool cut_off = test.attempts.empty() && test.why_missing == run_.stopped_because;
      const bool echo = test.standing.status() == Status::kFailed && echoes_.contains(test.test);
      const bool full = !test.attempts.empty() && !echo && in_full < kShownInFull;
      if (!full && shown >= (cut_off ? kCutOffShown : kShownByName)) continue;
      ++shown;
      const std::string title =
          Format("{} {}", console_.Paint(style, heading), TestLabel(test.test, test.occurrence));
      if (test.attempts.empty()) {
        console_.Line(Format("{}: {}", title, PrintableLine(FirstLine(test.why_missing))));
        continue;
      }
      console_.Line(title);
      if (!full) continue;
      ++in_full;
      PrintAttempts(test);
    }
    if (count > shown) {
      console_.Line(Format("... and {} more: assay runs show {} --tests",
                           WithThousands(static_cast<std::int64_t>(count - shown)), run_.id));
    }
    if (count > 0) console_.Line();
  }

  void PrintAttempts(const TestRecord& test) const {
    const TestResult* shown = nullptr;
    for (const TestResult* attempt : test.attempts) {
      std::string what(Name(attempt->outcome));
      if (attempt->cause) what += Format(" (cause: {})", Name(*attempt->cause));
      if (attempt->blame && !attempt->blame->waiver.empty())
        what += " under " + attempt->blame->waiver;
      if (attempt->reran) what += " when the framework ran it again";
      const bool repeats = shown != nullptr && shown->message == attempt->message;
      console_.Line(Format("  attempt {} {} in {}{}", attempt->attempt, what,
                           FormatDuration(attempt->duration),
                           repeats && attempt->cause ? ", in the same way" : ""));
      if (!attempt->cause || repeats) continue;
      console_.Block(FirstLines(attempt->message), 4);
      shown = attempt;
    }
    if (test.attempts.back()->outcome == Outcome::kSkipped) {
      console_.Line("  a skip after an attempt that failed or was cut short proves nothing");
    }
    if (RanNoChangedCode(test))
      console_.Line(
          "  likely not the change's fault: it ran no code that has changed since it passed");
    if (shown != nullptr) console_.Line("  reproduce: " + Printable(InItsPlace(shown->reproduce)));
  }

  // With the folder and the variables that the suite gave it.
  [[nodiscard]] std::string InItsPlace(const std::string& command) const {
    std::string steps;
    std::error_code ignored;
    if (!run_.on_server && !std::filesystem::equivalent(run_.folder, ".", ignored))
      steps = Format("cd {} && ", ShellQuote(run_.folder));
    for (const auto& [name, value] : run_.suite.env)
      steps += Format("export {}={} && ", ShellQuote(name), ShellQuote(value));
    return steps.empty() ? command : Format("({}{})", steps, command);
  }

  void Fact(std::string_view label, std::string_view text) const {
    console_.Line(Format("{} {}", console_.Paint(Style::kDim, Format("{:<8}", label)), text));
  }

  void PrintReuse(const ReuseAccount& account) const {
    Fact("reuse", DescribeReuse(run_));
    if (account.reasons.empty()) return;
    const ReuseAccount::Reason& first = account.reasons.front();
    const std::int64_t others = account.files_run - first.file_count;
    Fact("ran",
         Format("{} because {}{}", Plural(first.file_count, "file"), PrintableLine(first.why),
                others > 0
                    ? Format(", and {} more: assay runs explain {}", WithThousands(others), run_.id)
                    : ""));
    if (!account.advice.empty() &&
        (account.advice.contains(';') || !account.advice.ends_with(first.why)))
      Fact("note", PrintableLine(account.advice));
  }

  void PrintFacts(const Explanation& explanation) const {
    if (run_.listed()) Fact("plan", DescribePlan(run_));
    if (run_.partial)
      Fact("partial", run_.rerun_of.empty()
                          ? "only chosen tests ran"
                          : Format("only tests chosen from {} ran", run_.rerun_of));
    if (explanation.reuse) PrintReuse(*explanation.reuse);
    for (const auto& [name, value] : run_.filters)
      Fact("filter", PrintableLine(Format("{}={}", name, value)));
    if (!run_.waiting_for.empty()) Fact("waiting", DescribeWait(run_));
    if (!run_.stopped_because.empty()) Fact("stopped", PrintableLine(run_.stopped_because));
    for (const std::string& note : run_.notes) Fact("note", PrintableLine(note));
    const auto has_cause = [](const ShardAttempt& attempt) { return attempt.cause.has_value(); };
    const auto early = std::ranges::find_if(record_.attempts, has_cause);
    if (early != record_.attempts.end() && run_.errors.empty()) {
      Fact("shards", Format("{} ended early, the first by the {}: {}",
                            Plural(std::ranges::count_if(record_.attempts, has_cause), "attempt"),
                            Name(early->cause.value_or(Cause::kPlatform)),
                            PrintableLine(FirstLine(early->message))));
    }
    if (!explanation.longest) return;
    const Explanation::Phases& phases = explanation.phases;
    std::string time = Format("{} start-up, {} tests", FormatDuration(phases.start_up),
                              FormatDuration(phases.tests));
    if (phases.waiting() > 200ms)
      time = Format("{} waiting, {}", FormatDuration(phases.waiting()), time);
    if (phases.retries > Duration()) time += Format(", {} retries", FormatDuration(phases.retries));
    Fact("time", Format("{}; one after another the tests take {}", time,
                        FormatDuration(explanation.in_tests)));
    if (run_.planned_units > 1) Fact("longest", DescribeLongest(*explanation.longest));
  }

  void PrintVerdict(TimePoint now) const {
    const bool red = run_.verdict == Verdict::kFailed || run_.verdict == Verdict::kIncomplete;
    if (red || run_.counts.flaky > 0)
      Fact("output", Format("assay runs logs {} [--test ID]", run_.id));
    if (red && !run_.suite.artifacts.empty())
      Fact("files", Format("assay runs artifacts {} --save FOLDER", run_.id));
    if (red && run_.imported_from.empty() && run_.errors.empty() &&
        run_.counts.failed + run_.counts.missing > 0) {
      Fact("again", Format("assay runs rerun {} --failed", run_.id));
    }
    Style style = red ? Style::kRed : Style::kYellow;
    if (run_.verdict == Verdict::kPassed) style = Style::kGreen;
    std::string why;
    if (run_.verdict == Verdict::kEmpty) why = "; no test ran";
    if (run_.suite.fail_on_flaky && run_.counts.flaky > run_.counts.waived_flaky)
      why = "; failOnFlaky is set";
    console_.Line(Format("{} {}: {} in {}{}", console_.Paint(Style::kBold, run_.id),
                         console_.Paint(style, StateOf(run_)), DescribeCounts(run_),
                         FormatDuration(run_.ended.value_or(now) - run_.submitted), why));
  }

  const Console& console_;
  const RunRecord& record_;
  const Run& run_ = record_.run;
  Result<TriageReport> causes_;
  // Where failures are many, those for which their cluster's example speaks.
  std::set<std::string, std::less<>> echoes_;
};

}  // namespace

void PrintSummary(const Console& console, const RunRecord& record, RunClient& client,
                  TimePoint now) {
  Summary(console, record, CausesOf(client, record.run)).Print(now);
}

}  // namespace assay
