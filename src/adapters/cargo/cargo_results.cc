#include "adapters/cargo/cargo_results.h"

#include <algorithm>
#include <boost/json/value_from.hpp>

#include "adapters/cargo/libtest_report.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay::cargo {
namespace {

namespace json = boost::json;

// All that the runners have sent about one program.
struct Gathered {
  std::map<std::pair<std::string, int>, std::vector<TestEnd>> attempts;  // By name and occurrence.
  std::vector<const json::value*> processes;
};

using Failures = std::map<client::TestKey, bool>;  // Whether each is excused.

// The attempt that stands. The platform's list of failures is the last word.
TestEnd AttemptSummary(const std::vector<TestEnd>& attempts, std::optional<bool> excused) {
  const auto is_failure = [](const TestEnd& end) { return end.outcome == Outcome::kFailed; };
  if (!excused) {
    const auto cleared = std::ranges::find_if_not(attempts, is_failure);
    return cleared == attempts.end() ? attempts.back() : *cleared;
  }
  const auto last = std::find_if(attempts.rbegin(), attempts.rend(), is_failure);
  TestEnd end = last == attempts.rend() ? attempts.back() : *last;
  end.outcome = *excused ? Outcome::kSkipped : Outcome::kFailed;
  if (*excused)
    end = {.name = end.name, .outcome = end.outcome, .message = "quarantined", .block = end.block};
  return end;
}

std::optional<bool> Excused(const Failures& failures, const client::TestKey& key) {
  const auto found = failures.find(key);
  return found == failures.end() ? std::nullopt : std::optional(found->second);
}

std::string BytesAt(const json::value& process, std::string_view key) {
  return client::UnpackBytes(ValueAt(process, key)).value_or("");
}

std::vector<Block> BlocksOf(const TestPlan::Program& program, const Gathered& gathered,
                            const Failures& failures) {
  const bool is_rustdoc = program.built.harness() == Harness::kRustdoc;
  std::vector<Block> blocks(1);
  blocks[0].filtered_out = program.filtered_out;
  blocks[0].is_integration = program.built.TargetWords().front() == "--test";
  if (is_rustdoc && !gathered.processes.empty()) {
    const json::array& counts = ItemsAt(*gathered.processes.front(), "filteredOut");
    blocks.resize(std::max<std::size_t>(counts.size(), 1));
    for (std::size_t at = 0; at < counts.size(); ++at)
      blocks[at].filtered_out = counts[at].is_int64() ? counts[at].get_int64() : 0;
  }
  std::map<std::string_view, client::Position> positions;
  for (const std::string& test : program.tests)
    positions.emplace(test, program.first + positions.size());
  for (const auto& [test, attempts] : gathered.attempts) {
    const auto& [name, occurrence] = test;
    const client::TestKey key =
        is_rustdoc ? client::TestKey{program.first, program.built.DocTestId(name), occurrence}
                   : client::TestKey{.position = positions[name]};
    const std::size_t block = std::min<std::size_t>(attempts.front().block, blocks.size() - 1);
    blocks[block].tests.push_back(AttemptSummary(attempts, Excused(failures, key)));
  }
  for (const json::value* process : gathered.processes) {
    blocks[0].uncaptured += BytesAt(*process, "output");
    blocks[0].duration += Duration(IntegerAt(*process, "microseconds"));
  }
  return blocks;
}

// Each of these returns the program's exit code.
Result<int> PrintHarness(const TestPlan::Program& program, const Gathered& gathered,
                         const Failures& failures) {
  const LibtestOptions& options = program.built.options();
  for (const json::value* process : gathered.processes)
    client::PrintErrors(BytesAt(*process, "errors"));
  bool failed = false;
  std::string log;
  for (const Block& block : BlocksOf(program, gathered, failures)) {
    client::PrintOutput(LibtestReport(block, options));
    failed |= std::ranges::count(block.tests, Outcome::kFailed, &TestEnd::outcome) > 0;
    log += LibtestLog(block);
  }
  if (!options.logfile.empty())
    ASSAY_TRY(WriteFile(program.built.launch().folder / options.logfile, log));
  return failed ? kTestsFailed : 0;
}

int PrintCustom(const TestPlan::Program& program, const Gathered& gathered,
                const Failures& failures) {
  const json::value& last = *gathered.processes.back();
  client::PrintOutput(BytesAt(last, "output"));
  client::PrintErrors(BytesAt(last, "errors"));
  if (Excused(failures, {.position = program.first}).value_or(true)) return 0;
  const auto code = static_cast<int>(IntegerAt(last, "code"));
  return code == 0 ? kTestsFailed : code;
}

std::string RerunWords(const TestPlan& plan, const TestProgram& program) {
  const bool has_several = std::ranges::any_of(plan.programs, [&](const TestPlan::Program& other) {
    return other.built.package() != program.package();
  });
  return Format("`{}{}`", has_several ? Format("-p {} ", program.package()) : "",
                Join(program.TargetWords(), " "));
}

std::vector<Gathered> Gather(const TestPlan& plan, std::span<const client::NativeResult> natives) {
  std::vector<Gathered> gathered(plan.programs.size());
  for (const client::NativeResult& native : natives) {
    if (native.unit) {
      TestEnd end = TestEnd::FromJson(native.data);
      const std::pair key(end.name, end.occurrence);
      gathered.at(plan.program_of.at(*native.unit)).attempts[key].push_back(std::move(end));
    } else if (const auto program = std::ranges::find(plan.programs, TextAt(native.data, "program"),
                                                      &TestPlan::Program::key);
               program != plan.programs.end()) {
      gathered[program - plan.programs.begin()].processes.push_back(&native.data);
    }
  }
  return gathered;
}

}  // namespace

void CargoResults::Add(client::Worker& worker, std::optional<client::Position> unit,
                       json::object data, std::optional<client::Position> stored_with) {
  if (start_.SendsNatives()) worker.Native(unit, data, stored_with);
  if (start_.sharing) return;
  const std::scoped_lock lock(mutex_);
  natives_.push_back({.unit = unit, .data = std::move(data)});
}

void CargoResults::AddTest(client::Worker& worker, client::Position unit, const TestEnd& end) {
  Add(worker, unit, end.Json());
}

void CargoResults::AddProcess(client::Worker& worker, std::size_t program, const ProcessEnd& end) {
  // A process that has the tests of several entries cannot divide its coverage among them.
  std::optional<client::Position> stored_with;
  for (const client::Task& task : worker.batch().tasks) {
    if (!stored_with && !task.replay && plan_.program_of[task.position] == program)
      stored_with = task.position;
  }
  const bool is_spread = !plan_.keeps_programs && plan_.programs[program].tests.size() > 1;
  if (is_spread && !end.profiles.as_object().empty()) stored_with.reset();
  Add(worker, std::nullopt,
      {{"program", plan_.programs[program].key},
       {"code", end.status.code},
       {"microseconds", end.duration.count()},
       {"output", client::PackBytes(end.output)},
       {"errors", client::PackBytes(end.errors)},
       {"filteredOut", json::value_from(end.filtered_out)},
       {"profiles", end.profiles}},
      stored_with);
}

void CargoResults::SetLastFailures(client::Position unit, std::set<std::string> names) {
  const std::scoped_lock lock(mutex_);
  last_failures_[unit] = std::move(names);
}

std::set<std::string> CargoResults::LastFailures(client::Position unit) {
  const std::scoped_lock lock(mutex_);
  return last_failures_[unit];
}

Result<int> CargoResults::Print(const client::Closing& closing, bool as_cargo) {
  if (start_.sharing) natives_ = ASSAY_TRY(client::ReadNatives(closing.natives));
  const std::vector<Gathered> gathered = Gather(plan_, natives_);
  Failures failures;
  for (const client::Failure& failure : closing.failures) failures[failure.key] = failure.excused;

  ProfileWriter profiles;
  std::vector<std::string> failed;
  for (std::size_t index = 0; index < gathered.size(); ++index) {
    const TestPlan::Program& program = plan_.programs[index];
    const Harness harness = program.built.harness();
    const bool has_units = harness != Harness::kLibtest || !program.tests.empty();
    if (has_units && gathered[index].processes.empty() && gathered[index].attempts.empty())
      continue;
    for (const json::value* process : gathered[index].processes)
      ASSAY_TRY(profiles.Write(ValueAt(*process, "profiles"), program.built.profile_pattern()));
    client::PrintErrors(program.built.launch().heading);
    const int code = harness == Harness::kCustom
                         ? PrintCustom(program, gathered[index], failures)
                         : ASSAY_TRY(PrintHarness(program, gathered[index], failures));
    if (code == 0) continue;
    if (!as_cargo) return code;
    failed.push_back(RerunWords(plan_, program.built));
    client::PrintErrors(Format("error: {}test failed, to rerun pass {}\n",
                               harness == Harness::kRustdoc ? "doc" : "", failed.back()));
    if (!plan_.runs_every_program) return code;
  }
  if (failed.empty()) return 0;
  client::PrintErrors(Format("error: {} failed:\n    {}\n", Plural(std::ssize(failed), "target"),
                             Join(failed, "\n    ")));
  return kTestsFailed;
}

}  // namespace assay::cargo
