#include "adapters/cargo/test_plan.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "model/limits.h"

namespace assay::cargo {
namespace {

bool UsesSerialTest(Path folder) {
  while (folder.has_relative_path() && !Exists(folder / "Cargo.lock"))
    folder = folder.parent_path();
  return ReadFile(folder / "Cargo.lock", kMaxConfigBytes)
      .value_or("")
      .contains(R"(name = "serial_test")");
}

// Cargo runs one program at a time, and these are signs that the tests count on it.
void NoteSerialRequest(TestPlan& plan) {
  for (const TestPlan::Program& program : plan.programs) {
    const std::string threads = program.built.Threads();
    if (threads.empty()) continue;
    plan.request.serial = program.built.options().threads.empty()
                              ? Format("RUST_TEST_THREADS is {}", threads)
                              : Format("the command has --test-threads={}", threads);
    plan.request.ordered = threads == "1";
    return;
  }
  if (!plan.programs.empty() && UsesSerialTest(plan.programs.front().built.launch().folder))
    plan.request.serial = "the crate serial_test keeps tests apart only within a process";
}

Result<> ListTests(TestPlan::Program& program, const Path& scratch) {
  program.tests = ASSAY_TRY(program.built.List(true, scratch));
  const LibtestOptions& options = program.built.options();
  if (!options.FilterWords().empty() || std::ranges::count(options.others, "--ignored") > 0) {
    const std::vector<std::string> all = ASSAY_TRY(program.built.List(false, scratch));
    program.filtered_out = std::ssize(all) - std::ssize(program.tests);
  }
  return {};
}

}  // namespace

Result<TestPlan> TestPlan::Make(CargoStart& start, std::vector<Launch> launches,
                                const CargoSettings& settings) {
  // The tests of a program share a process unless the suite asks for them to be spread.
  const bool keeps_programs = start.start.shards.value_or(1) == 1 && !start.start.split_by_test;
  TestPlan plan{.keeps_programs = keeps_programs};
  std::map<std::string, int> namesakes;
  std::vector<client::Unit>& units = plan.request.units;
  for (Launch& launch : launches) {
    Program program{.built = ASSAY_TRY(TestProgram::From(std::move(launch), settings, start.start)),
                    .first = units.size()};
    if (program.built.harness() != Harness::kLibtest) {
      units.push_back(program.built.UnitFor(""));
    } else if (const Result<> listed = ListTests(program, start.start.scratch); !listed) {
      start.link.AddError({.message = listed.error().message});
      continue;
    }
    for (const std::string& test : program.tests) {
      units.push_back(program.built.UnitFor(test));
      if (keeps_programs) units.back().affinity_keys = {program.built.name()};
    }
    if (start.start.reuse) {
      const std::string definition =
          start.DigestOfLaunch(program.built.Running(program.built.options(), {}));
      for (client::Unit& unit : std::span(units).subspan(program.first))
        unit.definition = definition;
    }
    program.key = Format("{} {}", program.built.name(), ++namesakes[program.built.name()]);
    plan.program_of.resize(units.size(), plan.programs.size());
    plan.programs.push_back(std::move(program));
  }
  plan.runs_every_program = start.command.Has({"--no-fail-fast"});
  if (!plan.runs_every_program && !units.empty() &&
      plan.program_of.front() != plan.program_of.back())
    plan.request.stop_after = 1;
  plan.request.takes = keeps_programs ? client::Takes::kPull : client::Takes::kBatch;
  plan.request.worker_start = 5ms;
  plan.request.reproduce = start.Reproducing(start.command.BuildWords());
  NoteSerialRequest(plan);
  return plan;
}

}  // namespace assay::cargo
