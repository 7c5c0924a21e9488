#include "adapters/cargo/program_job.h"

#include <algorithm>

#include "adapters/cargo/rust_failure.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"

namespace assay::cargo {

Result<ExitStatus> ProgramJob::RunProcess(client::ChildSpec spec, LibtestEvents& events) const {
  const Path profiles = start.scratch / Format("profiles-{}", worker.batch().worker);
  if (!program().built.profile_pattern().empty())
    spec.environment[kLlvmProfileVariable] = ProfilesInto(profiles);
  // What the process reads must count even if it begins no test, as rustdoc may not.
  if (start.reuse) {
    spec.marks = program().built.harness() == Harness::kRustdoc
                     ? Format("unit {} {}", worker.listing().number, program().first)
                     : "heed";
  }
  if (program().built.harness() == Harness::kCustom) {
    spec.output.on_bytes = [&](std::string_view bytes) { events.HearLooseOutput(bytes); };
  } else {
    spec.output.on_line = [&](std::string_view line) { events.HearOutput(line); };
  }
  spec.errors.on_bytes = [&](std::string_view bytes) { events.HearErrors(bytes); };
  const SteadyClock clock;
  const TimePoint started = clock.Now();
  const ExitStatus status = ASSAY_TRY(worker.Run(std::move(spec)));
  boost::json::value packed = ASSAY_TRY(TakeProfiles(profiles));
  results.AddProcess(worker, index,
                     {.status = status,
                      .duration = clock.Now() - started,
                      .output = events.output(),
                      .errors = events.errors(),
                      .filtered_out = events.filtered_out(),
                      .profiles = std::move(packed)});
  return status;
}

bool ProgramJob::TimedOut(const LibtestEvents& events) const {
  return start.test_timeout && std::ranges::any_of(events.Running(), [&](const auto& running) {
           return running.second >= *start.test_timeout;
         });
}

bool ProgramJob::EndedWell(const LibtestEvents& events, const ExitStatus& status) const {
  if (events.failures_in_summaries() > events.failures()) {
    // A flake's failure would otherwise explain the exit code for one that was lost.
    worker.AddError(
        {.message = Format("{} counts {}, and its events show {}", program().built.name(),
                           Plural(events.failures_in_summaries(), "failure"), events.failures()),
         .output = events.LastUncaptured()});
  }
  return !events.cut_off() && (status.Is(0) || (status.Is(kTestsFailed) && events.failures() > 0));
}

// It is one test, judged by its exit code.
Result<bool> RunCustomHarness(const ProgramJob& job) {
  const client::TestKey key{.position = job.program().first};
  LibtestEvents events({});
  client::ChildSpec spec = job.program().built.Running({}, {});
  spec.on_start = [&](pid_t /*child*/) { job.worker.Begin(key); };
  const SteadyClock clock;
  const TimePoint started = clock.Now();
  const ExitStatus status = ASSAY_TRY(job.RunProcess(std::move(spec), events));
  if (!status.Is(0) && !status.Is(kTestsFailed)) {
    ASSAY_TRY(job.worker.Exit({.status = status, .output = events.LastUncaptured()}));
    return true;
  }
  const bool ran_nothing = events.output().contains("test result: ok. 0 passed");
  Observation result = {.outcome = ran_nothing ? Outcome::kSkipped : Outcome::kPassed};
  if (!status.Is(0)) result = DescribeRustFailure(events.LastUncaptured());
  result.duration = clock.Now() - started;
  job.worker.Observe(key.position, std::move(result));
  job.worker.Complete(key.position);
  return !status.Is(0);
}

}  // namespace assay::cargo
