#include "model/run.h"
#include "model/suite_digest.h"
#include "schema/table.h"

namespace assay {
namespace {

struct PlanSize {
  std::int64_t units = 0;
  std::int64_t guessed = 0;

  static schema::Table Fields() {
    return {Required("units", &PlanSize::units), Required("guessedDurations", &PlanSize::guessed)};
  }
};

// What users are told of selection by change.
struct SelectionSummary {
  std::string since;
  std::size_t changed_files = 0;
  double budget_percent = 0;
  bool observe = false;
  std::string full_because;
  std::optional<std::int64_t> left_out;
  std::optional<Duration> time_left_out;
  std::optional<std::int64_t> failures;
  std::optional<std::vector<std::string>> missed;

  static schema::Table Fields() {
    using T = SelectionSummary;
    return {Required("since", &T::since),
            Required("changedFiles", &T::changed_files),
            Required("budgetPercent", &T::budget_percent),
            Required("observe", &T::observe),
            Optional("fullBecause", &T::full_because).Doc("Why no test is left out."),
            Optional("leftOut", &T::left_out).Doc("Units that are left out, or would be."),
            Optional("leftOutMs", &T::time_left_out),
            Optional("failures", &T::failures)
                .Doc("The failed tests of an observed run that has ended."),
            Optional("missed", &T::missed)
                .Doc("Those of them that would have been left out, up to 1,000.")};
  }
};

std::optional<SelectionSummary> SelectionOf(const RunStatus& run) {
  if (!run.change) return std::nullopt;
  const ChangeSelection& change = *run.change;
  SelectionSummary summary{change.since, change.paths.size(), change.budget_per_mille / 10.0,
                           change.observe};
  if (!change.outcome) return summary;
  summary.full_because = change.outcome->full_because;
  summary.left_out = change.outcome->units_left_out;
  summary.time_left_out = change.outcome->time_left_out;
  if (change.observe && run.verdict) {
    summary.failures = change.outcome->failures;
    summary.missed = change.outcome->missed;
  }
  return summary;
}

std::string_view PhaseOf(const RunStatus& run) {
  if (run.verdict) return "ended";
  return run.progress.live_shards > 0 ? "running" : "waiting";
}

}  // namespace

std::string WaitingFor(const RunStatus& run) {
  return run.waiting_for.empty() && !run.admitted && !run.verdict ? "the next admission pass"
                                                                  : run.waiting_for;
}

Counts CountsSoFar(const RunStatus& run) {
  Counts counts = run.counts;
  if (!run.verdict) counts.missing = 0;
  return counts;
}

schema::Table Counts::Fields() {
  using T = Counts;
  return {Required("passed", &T::passed),
          Required("failed", &T::failed),
          Required("skipped", &T::skipped),
          Required("missing", &T::missing),
          Required("flaky", &T::flaky).Doc("Part of `passed`."),
          Required("quarantined", &T::quarantined),
          Stored("waivedFlaky", &T::waived_flaky),
          Required("reused", &T::reused).Doc("Part of `passed` and `skipped`."),
          Computed("tests", [](const T& counts) {
            return counts.tests();
          }).Doc("The sum of all but `flaky` and `reused`.")};
}

schema::Table ReuseOutcome::Fields() {
  using T = ReuseOutcome;
  return {Required("savedMs", &T::saved).Doc("What the reused tests took when they ran."),
          Required("from", &T::from).Doc("How many tests are from each earlier run, by its id.")};
}

schema::Table SuiteError::Fields() {
  using T = SuiteError;
  return {Required("cause", &T::cause, schema::Named<Cause>("Cause")),
          Required("message", &T::message), Required("output", &T::output)};
}

schema::Table Workload::Fields() {
  using T = Workload;
  return {Stored("total", &T::total), Stored("longest", &T::longest),
          Stored("startUp", &T::start_up)};
}

schema::Table TraceContext::Fields() {
  using T = TraceContext;
  return {Stored("traceId", &T::trace_id), Stored("parentSpan", &T::parent_span),
          Stored("span", &T::span), Stored("sampled", &T::sampled)};
}

schema::Table Progress::Fields() {
  using T = Progress;
  return {Stored("unitsDone", &T::units_done), Stored("liveShards", &T::live_shards),
          Stored("pendingShards", &T::pending_shards), Stored("expectedEnd", &T::expected_end)};
}

schema::Table RunSpec::Fields() {
  using T = RunSpec;
  return {Required("runId", &T::id).StoredAs("id"),
          Required("tenant", &T::tenant),
          Required("urgency", &T::urgency),
          Stored("suite", &T::suite),
          Stored("folder", &T::folder),
          Optional("rerunOf", &T::rerun_of),
          Required("submittedAt", &T::submitted).StoredAs("submitted"),
          Stored("onServer", &T::on_server),
          Stored("source", &T::source),
          Flattened(&T::origin, "origin"),
          Optional("environment", &T::environment),
          Optional("labels", &T::labels),
          Stored("trusted", &T::trusted),
          Optional("submittedBy", &T::submitted_by),
          Optional("schedule", &T::schedule),
          Stored("trace", &T::trace),
          Flattened(&T::candidate, "candidate"),
          Stored("repeats", &T::repeats),
          Optional("importedFrom", &T::imported_from)
              .Doc("The reports, if another system ran the tests."),
          Stored("authority", &T::authority),
          Computed("suite", [](const T& run) { return run.suite.name; }),
          Computed("command", [](const T& run) { return run.suite.command.Text(); }),
          Computed("provenance", [](const T& run) { return run.authority.provenance; })
              .Doc("Why its repository, branch and commit are believed."),
          Computed("traceId", [](const T& run) { return run.trace.trace_id; }).OmittedIfEmpty(),
          Computed("source", [](const T& run) { return OnlyIf(run.on_server, run.source); })
              .OmittedIfEmpty(),
          Computed("trusted", [](const T& run) { return OnlyIf(run.on_server, run.trusted); })
              .OmittedIfEmpty()
              .Doc("It gets secrets, and writes the caches that every branch reads.")};
}

schema::Table RunStatus::Fields() {
  using T = RunStatus;
  return {Required("cluster", &T::cluster),
          Optional("partial", &T::partial),
          Optional("endedAt", &T::ended).StoredAs("ended"),
          Stored("waitingFor", &T::waiting_for),
          Optional("stoppedBecause", &T::stopped_because),
          Required("shards", &T::shards),
          Optional("framework", &T::framework),
          Stored("dispatch", &T::dispatch),
          Stored("plannedUnits", &T::planned_units),
          Stored("guessedUnits", &T::guessed_units),
          Stored("measured", &T::measured),
          Required("verdict", &T::verdict),
          Stored("counts", &T::counts),
          Required("suiteErrors", &T::errors).StoredAs("errors"),
          Required("notes", &T::notes),
          Optional("admittedAt", &T::admitted).StoredAs("admitted"),
          Stored("firstResult", &T::first_result),
          Optional("position", &T::position).Doc("In its tenant's queue, while it has no shard."),
          Stored("progress", &T::progress),
          Stored("unplaced", &T::unplaced),
          Optional("sourceDigest", &T::source_digest),
          Stored("writtenByRuns", &T::written_by_runs),
          Stored("filters", &T::filters),
          Stored("complete", &T::complete),
          Stored("change", &T::change),
          Stored("used", &T::used),
          Stored("emptyUnits", &T::empty_units),
          Stored("starts", &T::starts),
          Optional("reuse", &T::reuse),
          Computed("state", PhaseOf, schema::OneOf({"waiting", "running", "ended"})),
          Computed("counts", CountsSoFar),
          Computed("waitingFor", WaitingFor).OmittedIfEmpty().Doc("Why a shard cannot start now."),
          Computed("runningShards",
                   [](const T& run) { return OnlyIf(!run.verdict, run.progress.live_shards); })
              .OmittedIfEmpty(),
          Computed("plan",
                   [](const T& run) {
                     return OnlyIf(run.listed(), PlanSize{run.planned_units, run.guessed_units});
                   })
              .OmittedIfEmpty(),
          Computed("selection", SelectionOf)
              .OmittedIfEmpty()
              .Doc("Of a run that was given a change. All but the first four come once the tests "
                   "are listed.")};
}

schema::Table Run::Fields() {
  const auto duration = [](const Run& run) {
    return run.ended.transform([&](TimePoint end) { return end - run.submitted; });
  };
  return {"Run",
          {Inherited<Run, RunSpec>(), Inherited<Run, RunStatus>(),
           Computed("suiteDigest", [](const Run& run) { return SuiteDigest(run); })
               .Doc("What a policy can pin."),
           Computed("durationMs", duration).OmittedIfEmpty()}};
}

schema::Table ShardAttempt::Fields() {
  using T = ShardAttempt;
  return {
      "ShardAttempt",
      {Required("number", &T::number), Required("shardIndex", &T::shard).StoredAs("shard"),
       Required("try", &T::shard_try).StoredAs("shardTry"), Required("node", &T::node),
       Stored("reserved", &T::reserved), Required("startedAt", &T::started).StoredAs("started"),
       Stored("setup", &T::setup), Stored("listed", &T::listed),
       Optional("endedAt", &T::ended).StoredAs("ended"),
       Required("failureCause", &T::cause, schema::Named<Cause>("Cause")).StoredAs("cause"),
       Required("preempted", &T::preempted), Optional("cluster", &T::cluster),
       Optional("pending", &T::pending).Doc("Its pod has not started, or never did."),
       Optional("pod", &T::pod),
       Optional("image", &T::image).Doc("The image that really ran, by its digest."),
       Required("message", &T::message), Stored("sole", &T::sole), Stored("closed", &T::closed)}};
}

schema::Table RunRecord::Fields() {
  using T = RunRecord;
  return {Stored("run", &T::run), Stored("plan", &T::plan), Stored("attempts", &T::attempts),
          Stored("results", &T::results), Stored("setbacks", &T::interrupted_units)};
}

}  // namespace assay
