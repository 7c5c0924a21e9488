#include "frameworks/go/go_adapter.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "frameworks/go/go_build.h"
#include "frameworks/go/go_listing.h"
#include "frameworks/go/go_onboarding.h"
#include "frameworks/go/go_transcript.h"

namespace assay {
namespace {

// One argument holds 128 KiB.
constexpr std::size_t kMaxGoPatternBytes = 100U << 10U;

// The user's command builds each package's test program once. A batch then starts those directly.
class GoAdapter final : public Adapter {
 public:
  explicit GoAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (!List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    const Test& test = tests_[position];
    const GoPackage& package = packages_[test.package];
    const std::string folder = PathInSuite(package.go_folder).value_or(package.go_folder);
    std::string variables;
    RE2::PartialMatch(shard_.claim().suite.command.Text(),
                      R"((?:^|\s)((?:\w+=(?:[^\s'";&|()]|'[^']*'|"[^"]*")* +)+)\S*go )",
                      &variables);
    return Format("{}{}{}", folder == "." ? "" : Format("cd {} && ", ShellQuote(folder)), variables,
                  ShellJoin(NarrowGoCommand(package.go_command, package.name,
                                            package.filter.Only({&test.name, 1}))));
  }

 private:
  struct Test {
    std::size_t package = 0;
    std::string name;
  };

  bool List() {
    auto built = BuildGoPackages(shard_);
    if (!built) return false;
    packages_ = std::move(*built);
    ProcessSeries series(shard_);
    for (std::size_t index = 0; index < packages_.size(); ++index) {
      if (!ListPackage(index, series) && !series.Conclude()) return false;
    }
    if (std::ranges::any_of(packages_, &GoPackage::wanted_profile))
      shard_.Note("-coverprofile stays empty; use `-cover -args -test.gocoverdir=FOLDER`");
    listing_.stop_after_failures = std::ranges::any_of(packages_, &GoPackage::fails_fast) ? 1 : 0;
    shard_.List(listing_);
    return true;
  }

  bool ListPackage(std::size_t index, ProcessSeries& series) {
    const GoPackage& package = packages_[index];
    std::vector<std::string> arguments = package.arguments;
    arguments.insert(arguments.begin(), "-test.list=.");
    std::vector<std::string> lines;
    ProcessAccount account;
    Launch launch = Relaunch(shard_, package.launch, arguments);
    launch.on_output = [&](std::string_view line) { account.KeepLine(line); };
    launch.on_data = [&](std::string_view line) {
      lines.emplace_back(line);
      account.KeepLine(line);
    };
    shard_.Idle();
    const Termination end = shard_.Run(launch);
    const GoDeclarations declared = FindGoDeclarations(package.launch.folder);
    const std::vector<std::string> names = ParseGoListing(lines, declared);
    AddUnits(index, names, declared);
    if (!series.Admit(package.name, end, account)) return false;
    const bool may_hide_tests =
        end.Clean() && names.empty() && declared.contains("TestMain") && declared.size() > 1;
    return !may_hide_tests || RunUnlisted(package, series);
  }

  // Its TestMain may have opted out, or only have silenced the listing.
  bool RunUnlisted(const GoPackage& package, ProcessSeries& series) {
    shard_.Note(Format("{} declares tests and lists none, so it is judged by its exit code alone",
                       package.name));
    ProcessAccount account;
    Launch launch = Relaunch(shard_, package.launch,
                             {package.launch.argv.begin() + 1, package.launch.argv.end()});
    launch.on_output = [&](std::string_view line) { account.KeepLine(line); };
    const Termination end = shard_.Run(launch);
    return series.Admit(package.name, end, account);
  }

  void AddUnits(std::size_t index, const std::vector<std::string>& names,
                const GoDeclarations& declared) {
    const GoPackage& package = packages_[index];
    const Path folder = PathInSuite(package.launch.folder).value_or(package.name);
    // What TestMain sets up may not bear a second copy of itself.
    const bool stays_whole =
        declared.contains("TestMain") && shard_.claim().suite.split_by == SplitBy::kFile;
    for (const std::string& name : names) {
      if (!package.filter.Selects(name)) continue;
      std::vector<Position>& namesakes = positions_[{index, name}];
      Unit unit{.id = Format("{}.{}", package.name, name), .file = folder};
      if (const auto files = declared.find(name); files != declared.end()) {
        const std::string& file = files->second[namesakes.size() % files->second.size()];
        unit.file = (folder / file).lexically_normal();
      }
      if (stays_whole) unit.bonds.push_back(package.name);
      // -run cannot tell tests of one name apart.
      if (!namesakes.empty()) {
        unit.bonds.push_back(unit.id);
        listing_.units[namesakes.front()].bonds.push_back(unit.id);
      }
      namesakes.push_back(tests_.size());
      tests_.push_back({.package = index, .name = name});
      listing_.units.push_back(std::move(unit));
    }
  }

  void RunBatch(std::vector<Task> tasks) {
    std::ranges::sort(tasks, {}, &Task::position);
    ProcessSeries series(shard_);
    for (auto next = tasks.begin(); next != tasks.end();) {
      const auto first = next;
      const std::size_t package = tests_[first->position].package;
      for (std::size_t bytes = 0; next != tasks.end() && bytes < kMaxGoPatternBytes &&
                                  tests_[next->position].package == package;
           ++next) {
        bytes += tests_[next->position].name.size() + 1;
      }
      if (!RunPastPanics({first, next}, series)) break;
    }
    series.Conclude();
  }

  bool RunPastPanics(std::vector<Task> tasks, ProcessSeries& series) {
    const std::size_t index = tests_[tasks.front().position].package;
    const GoPackage& package = packages_[index];
    bool one_at_a_time = false;
    while (!tasks.empty()) {
      GoTranscript transcript(shard_, package.name, WithNamesakes(index, tasks), package.rounds,
                              one_at_a_time);
      Launch launch = Relaunch(shard_, package.launch, Arguments(package, tasks, one_at_a_time));
      launch.on_output = [&](std::string_view line) { transcript.Hear(line); };
      shard_.Idle();
      const Termination end = shard_.Run(launch);
      const GoTranscript::Ending ending = transcript.Finish(end);
      if (!series.Admit(package.name, end, ending.account)) return false;

      const bool lost_one = std::erase_if(tasks, [&](const Task& task) {
                              return task.position == ending.panicked;
                            }) > 0;
      if (!lost_one && (!ending.crashed_among_several || std::exchange(one_at_a_time, true))) break;
      tasks = StillToRun(tasks, ending.reported);
    }
    return true;
  }

  // As in a resumed shard, the tests before one in its file are replayed.
  [[nodiscard]] std::vector<Task> StillToRun(const std::vector<Task>& tasks,
                                             const std::set<Position>& reported) const {
    const bool replays = shard_.claim().suite.split_by == SplitBy::kFile;
    std::set<std::string_view> files;
    std::vector<Task> rest;
    for (const Task& task : std::views::reverse(tasks)) {
      const std::string& file = listing_.units[task.position].file;
      const bool done = task.replay || reported.contains(task.position);
      if (!done) files.insert(file);
      if (!done || (replays && files.contains(file)))
        rest.push_back({.position = task.position, .replay = done});
    }
    std::ranges::reverse(rest);
    return rest;
  }

  [[nodiscard]] std::vector<GoTranscript::Expected> WithNamesakes(
      std::size_t package, const std::vector<Task>& tasks) const {
    std::set<std::string> seen;
    std::vector<GoTranscript::Expected> expected;
    for (const Task& task : tasks) {
      const std::string& name = tests_[task.position].name;
      if (!seen.insert(name).second) continue;
      for (const Position position : positions_.at({package, name}))
        expected.push_back({.name = name, .position = position});
    }
    return expected;
  }

  // Ours come first, since flags end at the first word that is none.
  [[nodiscard]] std::vector<std::string> Arguments(const GoPackage& package,
                                                   const std::vector<Task>& tasks,
                                                   bool one_at_a_time) const {
    std::vector<std::string> names;
    names.reserve(tasks.size());
    for (const Task& task : tasks) names.push_back(tests_[task.position].name);
    std::vector<std::string> arguments = {"-test.v=test2json",
                                          "-test.run=" + package.filter.Only(names)};
    if (shard_.fail_fast()) arguments.emplace_back("-test.failfast");
    if (one_at_a_time) arguments.emplace_back("-test.parallel=1");
    std::ranges::copy_if(package.arguments, std::back_inserter(arguments),
                         [&](const std::string& word) {
                           return !one_at_a_time || !word.starts_with("-test.parallel=");
                         });
    return arguments;
  }

  Shard& shard_;
  std::vector<GoPackage> packages_;
  Listing listing_{.framework = "go", .dispatch = Dispatch::kBatch};
  std::vector<Test> tests_;  // By position.
  std::map<std::pair<std::size_t, std::string>, std::vector<Position>> positions_;
};

std::optional<std::size_t> FindGoTest(const Command& command, const Environment& /*environment*/) {
  // That one makes its own report, under the contract of `command`.
  if (command.Text().contains("XML_OUTPUT_FILE")) return std::nullopt;
  static const RE2 kGo(R"((?:.*/)?go(?:1\.[\w.]+)?)");
  static const RE2 kGotestsum(R"((?:.*/)?gotestsum(?:@.*)?)");
  const std::vector<std::string> words = command.RoughWords();
  for (std::size_t index = 0; index < words.size(); ++index) {
    std::size_t verb = index + 1;
    if (verb < words.size() && words[verb].starts_with("-C")) verb += words[verb] == "-C" ? 2 : 1;
    const bool is_go_test =
        verb < words.size() && words[verb] == "test" && RE2::FullMatch(words[index], kGo);
    const bool is_folder = index > 0 && words[index - 1] == "cd";
    if (!is_folder && (is_go_test || RE2::FullMatch(words[index], kGotestsum))) return index;
  }
  return std::nullopt;
}

}  // namespace

Framework Go() {
  return {.name = "go",
          .find_in = FindGoTest,
          .make = MakeAdapter<GoAdapter>,
          .draft = DraftGoSuites,
          .find_retries = FindGoRetries};
}

}  // namespace assay
