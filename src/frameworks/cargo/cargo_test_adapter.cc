#include "frameworks/cargo/cargo_test_adapter.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "frameworks/cargo/cargo_build.h"
#include "frameworks/cargo/cargo_command.h"
#include "frameworks/cargo/libtest_transcript.h"
#include "frameworks/cargo/rust_failure.h"
#include "frameworks/cargo/rust_target.h"

namespace assay {
namespace {

// All arguments and the environment together hold 2 MiB.
constexpr std::size_t kMaxRustNamesBytes = 512U << 10U;
// Rustdoc may compile all of a crate's doc tests before it starts one.
constexpr std::size_t kTestTimeoutsForRustdoc = 1000;

// "--lib" or "--test api". Cargo does not tell a program which it is, so its path must.
std::string TargetOption(const CargoProgram& program, const std::string& root) {
  if (program.harness == RustHarness::kRustdoc) return "--doc";
  if (root.ends_with("/lib.rs")) return "--lib";
  static const RE2 kNamedByPath(R"((?:^|/)(test|bench|example|bin)e?s?/([^/]+?)(?:/main)?\.rs$)");
  std::string kind;
  std::string name;
  if (!RE2::PartialMatch(root, kNamedByPath, &kind, &name)) return "--tests";
  // Cargo.toml may give the target another name.
  std::string crate = name;
  std::ranges::replace(crate, '-', '_');
  const bool is_so_named =
      Path(program.launch.argv.front()).filename().native().starts_with(crate + "-");
  return is_so_named ? Format("--{} {}", kind, ShellQuote(name)) : "--tests";
}

// The user's command builds the test programs once. A batch then starts those directly.
class CargoTestAdapter final : public Adapter {
 public:
  explicit CargoTestAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (!List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    const Test& test = tests_[position];
    const Program& program = programs_[test.program];
    std::vector<std::string> words = program.built.options.others;
    std::ranges::copy(FilterWords(Choose(program, {test.name})), std::back_inserter(words));
    if (program.built.harness == RustHarness::kCustom) words = program.built.own_arguments;
    return NarrowCargoTest(shard_.claim().suite.command,
                           Format("-p {} {}", ShellQuote(program.built.package),
                                  TargetOption(program.built, program.name)),
                           ShellJoin(words));
  }

 private:
  struct Program {
    CargoProgram built;
    std::string name;
    std::vector<std::string> listed;                 // Whatever the user's filters say.
    std::vector<std::optional<Position>> positions;  // Of those.
  };
  struct Test {
    std::size_t program = 0;
    std::string name;
  };

  bool List() {
    auto built = BuildCargoPrograms(shard_);
    if (!built) return false;
    ProcessSeries series(shard_);
    for (CargoProgram& program : *built) {
      programs_.push_back({.built = std::move(program)});
      if (!AskForNames(programs_.back(), series) && !series.Conclude()) return false;
    }
    for (std::size_t index = 0; index < programs_.size(); ++index) AddUnits(index);
    shard_.List(listing_);
    return true;
  }

  static RustTarget TargetOf(const CargoProgram& program) {
    const RecordedLaunch& launch = program.launch;
    return {launch.folder / launch.argv.front(), launch.folder, program.package};
  }

  bool AskForNames(Program& program, ProcessSeries& series) {
    const CargoProgram& built = program.built;
    program.name = built.harness == RustHarness::kRustdoc ? "rustdoc for " + built.package
                                                          : TargetOf(built).name();
    if (built.harness == RustHarness::kCustom) return true;
    ProcessAccount account;
    Launch launch = Relaunch(shard_, built.launch, built.Arguments({"--list", "--format=terse"}));
    launch.on_output = [&](std::string_view line) { account.KeepLine(line); };
    launch.on_data = [&](std::string_view line) {
      static const RE2 kListed("(.+): (?:test|bench|benchmark)", RE2::Latin1);
      if (std::string name; RE2::FullMatch({line.data(), line.size()}, kListed, &name))
        program.listed.push_back(std::move(name));
    };
    return series.Admit(program.name, Run(built, launch), account);
  }

  void AddUnits(std::size_t index) {
    Program& program = programs_[index];
    const CargoProgram& built = program.built;
    if (built.harness == RustHarness::kCustom) {
      tests_.push_back({.program = index});
      listing_.units.push_back({.id = program.name, .file = program.name});
      return;
    }
    const RustTarget target = TargetOf(built);
    std::map<std::string_view, int> copies;
    for (const std::string& name : program.listed) ++copies[name];
    for (const std::string& name : program.listed) {
      const bool selected = built.options.Selects(name);
      program.positions.push_back(selected ? std::optional(tests_.size()) : std::nullopt);
      if (!selected) continue;
      Unit unit =
          built.harness == RustHarness::kRustdoc ? DocUnit(built, name) : target.UnitFor(name);
      // A macro's doc tests can share a name, and a filter cannot tell them apart.
      if (copies[name] > 1) unit.bonds = {unit.id};
      tests_.push_back({.program = index, .name = name});
      listing_.units.push_back(std::move(unit));
    }
  }

  // "src/lib.rs - add (line 4)", from the workspace's root.
  static Unit DocUnit(const CargoProgram& program, const std::string& name) {
    const std::size_t dash = std::min(name.find(" - "), name.size());
    const Path& folder = program.launch.folder;
    const std::string file = NameRustSource(folder / name.substr(0, dash), folder, program.package);
    return {.id = file + name.substr(dash), .file = file};
  }

  void RunBatch(std::vector<Task> tasks) {
    std::ranges::sort(tasks, {}, &Task::position);
    ProcessSeries series(shard_);
    for (auto next = tasks.begin(); next != tasks.end();) {
      const Position first = next->position;
      const Program& program = programs_[tests_[first].program];
      // The stable harness cannot stop at a failure.
      const bool singly = shard_.fail_fast() && program.built.harness == RustHarness::kLibtest;
      std::vector<std::string> names;
      for (std::size_t bytes = 0;
           next != tasks.end() && bytes < (singly ? 1 : kMaxRustNamesBytes) &&
           tests_[next->position].program == tests_[first].program;
           ++next) {
        names.push_back(tests_[next->position].name);
        bytes += names.back().size() + 1 + sizeof(char*);
      }
      const bool goes_on = program.built.harness == RustHarness::kCustom
                               ? RunCustom(program, first, series)
                               : RunNamed(program, names, series);
      if (!goes_on) break;
    }
    series.Conclude();
  }

  static LibtestOptions Choose(const Program& program, const std::vector<std::string>& names) {
    if (program.built.harness == RustHarness::kRustdoc)
      return ChooseDocTests(program.listed, names);
    return {.filters = names, .exact = true};
  }

  static std::vector<std::string> FilterWords(const LibtestOptions& chosen) {
    std::vector<std::string> words = chosen.filters;
    for (const std::string& skip : chosen.skips) words.push_back("--skip=" + skip);
    if (chosen.exact) words.emplace_back("--exact");
    return words;
  }

  Termination Run(const CargoProgram& program, const Launch& launch) {
    shard_.Idle();
    if (program.harness == RustHarness::kRustdoc) shard_.BeginUnwatched(kTestTimeoutsForRustdoc);
    return shard_.Run(launch);
  }

  bool RunNamed(const Program& program, const std::vector<std::string>& names,
                ProcessSeries& series) {
    const LibtestOptions chosen = Choose(program, names);
    const std::set<std::string_view> exact(names.begin(), names.end());
    std::deque<LibtestTranscript::Expected> expected;
    for (std::size_t at = 0; at < program.listed.size(); ++at) {
      const std::string& name = program.listed[at];
      if (chosen.exact ? exact.contains(name) : chosen.Selects(name))
        expected.push_back({.name = name, .position = program.positions[at]});
    }
    std::vector<std::string> words = FilterWords(chosen);
    words.insert(words.end(),
                 {"--test-threads=1", "--nocapture", "--format=pretty", "--color=never"});

    LibtestTranscript transcript(shard_, program.name, std::move(expected));
    Launch launch = Relaunch(shard_, program.built.launch, program.built.Arguments(words));
    launch.on_output = [&](std::string_view line) { transcript.Hear(line); };
    const Termination end = Run(program.built, launch);
    return series.Admit(program.name, end, transcript.Finish(end));
  }

  // It is one test, judged by its exit code.
  bool RunCustom(const Program& program, Position position, ProcessSeries& series) {
    std::string output;
    Launch launch = Relaunch(shard_, program.built.launch, program.built.Arguments({}));
    launch.on_output = [&](std::string_view line) {
      AppendClipped(output, Format("{}\n", line), kMaxTestOutputBytes);
    };
    const SystemClock clock;
    const TimePoint start = clock.Now();
    shard_.Begin(position);
    const Termination end = shard_.Run(launch);
    const bool panicked = end.status.Is(LibtestTranscript::kTestsFailed);
    if (!end.Clean() && (!panicked || end.Disturbed()))
      return series.Admit(program.name, end, {.test_running = true});

    const bool ran_nothing = output.contains("test result: ok. 0 passed");
    Observation result = {.outcome = ran_nothing ? Outcome::kSkipped : Outcome::kPassed};
    if (panicked) result = DescribeRustFailure(std::move(output));
    result.duration = clock.Now() - start;
    shard_.Observe(position, std::move(result));
    shard_.Complete(position);
    return series.Admit(program.name, end, {.failed = panicked, .failure_code = end.status.code});
  }

  Shard& shard_;
  std::vector<Program> programs_;
  Listing listing_{.framework = "cargo", .dispatch = Dispatch::kBatch};
  std::vector<Test> tests_;  // By position.
};

}  // namespace

std::unique_ptr<Adapter> MakeCargoTestAdapter(Shard& shard) {
  return MakeAdapter<CargoTestAdapter>(shard);
}

}  // namespace assay
