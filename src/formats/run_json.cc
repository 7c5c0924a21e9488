#include "formats/run_json.h"

#include <boost/json/serialize.hpp>

#include "base/text.h"

namespace assay {
namespace {

namespace json = boost::json;

template <NamedEnum E>
json::value NameOrNull(const std::optional<E>& value) {
  return value ? json::value(Name(*value)) : json::value();
}

}  // namespace

Counts CountsSoFar(const Run& run) {
  Counts counts = run.counts;
  if (!run.verdict) counts.missing = 0;
  return counts;
}

std::string RunJson(const Run& run) {
  json::array errors;
  for (const SuiteError& error : run.errors) {
    errors.push_back(
        {{"cause", Name(error.cause)}, {"message", error.message}, {"output", error.output}});
  }
  const Counts counts = CountsSoFar(run);
  json::object object = {{"runId", run.id},
                         {"suite", run.suite.name},
                         {"tenant", run.tenant},
                         {"cluster", run.cluster},
                         {"verdict", NameOrNull(run.verdict)},
                         {"suiteErrors", std::move(errors)},
                         {"counts",
                          {{"tests", counts.tests()},
                           {"passed", counts.passed},
                           {"failed", counts.failed},
                           {"skipped", counts.skipped},
                           {"quarantined", 0},
                           {"missing", counts.missing},
                           {"flaky", counts.flaky}}},
                         {"urgency", Name(run.urgency)},
                         {"command", run.suite.command.Text()},
                         {"shards", run.shards},
                         {"submittedAt", FormatTime(run.submitted)},
                         {"notes", json::array(run.notes.begin(), run.notes.end())}};
  if (run.partial) object["partial"] = true;
  if (!run.rerun_of.empty()) object["rerunOf"] = run.rerun_of;
  if (run.listed()) {
    object["framework"] = run.framework;
    object["plan"] = {{"units", run.planned_units}, {"guessedDurations", run.guessed_units}};
  }
  if (!run.waiting_for.empty()) object["waitingFor"] = run.waiting_for;
  if (!run.stopped_because.empty()) object["stoppedBecause"] = run.stopped_because;
  if (run.ended) {
    object["endedAt"] = FormatTime(*run.ended);
    object["durationMs"] = Milliseconds(*run.ended - run.submitted);
  }
  return ValidUtf8(json::serialize(object));
}

std::string ResultEventJson(const std::string& run_id, const TestResult& result) {
  json::object object = {{"runId", run_id},
                         {"shardIndex", result.shard},
                         {"attempt", result.attempt},
                         {"test", result.test},
                         {"outcome", Name(result.outcome)},
                         {"failureCause", NameOrNull(result.cause)},
                         {"previousAttemptCause", NameOrNull(result.previous_cause)},
                         {"node", result.node},
                         {"durationMs", Milliseconds(result.duration)}};
  if (result.occurrence > 1) object["occurrence"] = result.occurrence;
  if (result.reran) object["reranByFramework"] = true;
  if (!result.message.empty()) object["message"] = result.message;
  return ValidUtf8(json::serialize(object));
}

}  // namespace assay
