#include "features/runs/rules/views.h"

#include "schema/json.h"
#include "schema/serialize.h"

namespace assay {

schema::Table TestOutcome::Fields() {
  using T = TestOutcome;
  return {
      Required("status", &T::status,
               schema::OneOf({"passed", "failed", "skipped", "quarantined", "missing", "pending"})),
      Required("flaky", &T::flaky),
      Optional("quarantine", &T::quarantine),
      Required("attempts", &T::attempts),
      Optional("durationMs", &T::duration).Doc("Of its last attempt."),
      Optional("failureCause", &T::failure_cause).Doc("Of its last failure."),
      Optional("reusedFrom", &T::reused_from).Doc("The id of the run that really ran it."),
      Optional("ranNoChangedCode", &T::unreached)
          .Doc("It failed, though nothing in the source tree that it used has changed since it "
               "passed.")};
}

schema::Table TestSummary::Fields() {
  using T = TestSummary;
  return {"Test",
          {Required("test", &T::test), Optional("occurrence", &T::occurrence),
           Flattened(&T::outcome), Optional("reason", &T::reason).Doc("Why it is missing."),
           Optional("known", &T::known, schema::OneOf({"knownOnMain", "knownFlake"}))
               .Doc("In a triage: it has failed in this way before.")}};
}

schema::Table ResultEvent::Fields() {
  using T = ResultEvent;
  return {"Result",
          {Required("runId", &T::run_id), Flattened(&T::result),
           Optional("shardAttempt", &T::shard_attempt)
               .Doc("In a page of results: the number of the shard attempt that ran it."),
           Optional("reproduce", &T::reproduce)
               .Doc("In a page of results: a command that runs a failed test alone.")}};
}

std::string_view StatusWord(const Run& run, const TestRecord& test) {
  const Status status = test.standing.status();
  return status == Status::kMissing && !run.verdict ? "pending" : Name(status);
}

TestSummary SummaryOf(const Run& run, const TestRecord& test) {
  TestSummary summary{.test = std::string(test.test),
                      .occurrence = test.occurrence,
                      .outcome = {.status = std::string(StatusWord(run, test)),
                                  .flaky = test.standing.flaky(),
                                  .attempts = std::ssize(test.attempts)}};
  TestOutcome& outcome = summary.outcome;
  if (test.standing.status() == Status::kQuarantined) outcome.quarantine = WaiverOf(test);
  outcome.unreached = RanNoChangedCode(test);
  if (outcome.status == "missing") summary.reason = test.why_missing;
  for (const TestResult* attempt : test.attempts) {
    outcome.duration = attempt->duration;
    outcome.reused_from = attempt->reused_from;
    if (attempt->cause) outcome.failure_cause = attempt->cause;
  }
  return summary;
}

std::string ResultEventJson(const std::string& run_id, const TestResult& result) {
  return JsonText(ToJson(ResultEvent{run_id, result}));
}

ResultEvent ResultInPage(const std::string& run_id, const TestResult& result) {
  return {run_id, result, result.shard_attempt, result.reproduce};
}

}  // namespace assay
