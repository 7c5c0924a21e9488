#include "adapters/cargo/cargo_run.h"

#include <algorithm>

#include "adapters/cargo/program_job.h"
#include "adapters/client/trace_marks.h"
#include "base/words.h"

namespace assay::cargo {
namespace {

Result<bool> RunProgram(const ProgramJob& job, std::span<const client::Task> tasks) {
  const Harness harness = job.program().built.harness();
  if (harness == Harness::kLibtest) return RunLibtest(job, tasks);
  return harness == Harness::kRustdoc ? RunDocTests(job) : RunCustomHarness(job);
}

// A program's tests are bonded to share a process, but only those of its own file are a test's
// context.
std::map<std::size_t, std::vector<client::Task>> ByProgram(const TestPlan& plan,
                                                           std::span<const client::Task> tasks) {
  const auto place = [&](const client::Task& task) {
    return std::pair(plan.program_of.at(task.position),
                     std::string_view(plan.request.units[task.position].file));
  };
  std::set<std::pair<std::size_t, std::string_view>> wanted;
  for (const client::Task& task : tasks) {
    if (!task.replay) wanted.insert(place(task));
  }
  std::map<std::size_t, std::vector<client::Task>> by_program;
  for (const client::Task& task : tasks) {
    if (wanted.contains(place(task))) by_program[place(task).first].push_back(task);
  }
  return by_program;
}

Result<> Work(const client::Start& start, const TestPlan& plan, CargoResults& results,
              client::Worker& worker) {
  for (bool has_work = true; has_work; has_work = ASSAY_TRY(worker.TakeMore())) {
    for (const auto& [index, tasks] : ByProgram(plan, worker.batch().tasks)) {
      const bool failed = ASSAY_TRY(RunProgram({start, plan, index, results, worker}, tasks));
      if (worker.exited() || (failed && worker.fail_fast())) return {};
    }
  }
  return {};
}

// A part of the results may be shown to a person, but must not pass for a report.
bool PrintsOnlyText(const TestPlan& plan) {
  return std::ranges::all_of(plan.programs, [](const TestPlan::Program& program) {
    const LibtestOptions& options = program.built.options();
    return options.logfile.empty() && IsAmong(options.format, {"pretty", "terse"});
  });
}

Result<int> RunLaunches(CargoStart& start, std::vector<Launch> launches,
                        const CargoSettings& settings, bool as_cargo) {
  const TestPlan plan = ASSAY_TRY(TestPlan::Make(start, std::move(launches), settings));
  const client::Listing listing = ASSAY_TRY(start.link.List(plan.request));
  CargoResults results(plan, start.start, ASSAY_TRY(client::ReadNatives(listing.natives)));
  ASSAY_TRY(client::RunLanes(start.start, listing, [&](client::Worker& worker) {
    return Work(start.start, plan, results, worker);
  }));
  const client::Closing closing = ASSAY_TRY(start.link.Close());
  int code = 0;
  if (closing.action == client::CloseAction::kFinish ||
      (!start.start.sharing && PrintsOnlyText(plan)))
    code = ASSAY_TRY(results.Print(closing, as_cargo));
  if (as_cargo ? closing.passed : closing.start_passed) return 0;
  return code == 0 ? kTestsFailed : code;
}

}  // namespace

Result<int> RunCargoTest(CargoStart& start, const Path& cargo) {
  // A test depends on its own program, and not on the build or on the other programs.
  client::Mark(start.start, "ignore");
  const CargoSettings settings = ASSAY_TRY(start.Settings(cargo));
  Build build = ASSAY_TRY(BuildTests(start, cargo, settings));
  if (build.status.Is(0)) return RunLaunches(start, std::move(build.launches), settings, true);
  ASSAY_TRY(start.link.Close());
  return client::ShellCode(build.status);
}

Result<int> RunOneLaunch(CargoStart& start, const Path& cargo, Launch launch) {
  client::Mark(start.start, "ignore");
  const CargoSettings settings = ASSAY_TRY(start.Settings(cargo));
  launch.environment = start.environment;
  return RunLaunches(start, {std::move(launch)}, settings, false);
}

}  // namespace assay::cargo
