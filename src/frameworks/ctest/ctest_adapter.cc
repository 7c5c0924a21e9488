#include "frameworks/ctest/ctest_adapter.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "frameworks/ctest/ctest_listing.h"
#include "frameworks/ctest/ctest_onboarding.h"
#include "frameworks/ctest/ctest_transcript.h"

namespace assay {
namespace {

constexpr int kTestsFailed = 8;

// Some would hide CTest's own lines, or mix raw test output in among them. A bare -j at the end
// would take the next option for its value.
Command WithoutClashingOptions(Command command) {
  RE2::Replace(&command.shell, R"(\s(-j|--parallel)\s*$)", "");
  if (!command.words.empty() && RE2::FullMatch(command.words.back(), "-j|--parallel"))
    command.words.pop_back();
  static const RE2 kOption("-Q|--quiet|--output-on-failure|--progress");
  RE2::GlobalReplace(&command.shell, Format(R"(\s(?:{})\b)", kOption.pattern()), "");
  std::erase_if(command.words,
                [](const std::string& word) { return RE2::FullMatch(word, kOption); });
  return command;
}

// Tests are chosen by place with -I, which is exact whatever their names.
class CtestAdapter final : public Adapter {
 public:
  explicit CtestAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (HasOption(command_, "--rerun-failed")) {
      shard_.GiveUp(
          Cause::kEnvironment,
          "--rerun-failed selects other tests after each batch; use `assay runs rerun --failed`");
      return;
    }
    if (HasOption(command_, "--output-junit"))
      shard_.Note("CTest's --output-junit holds one batch only; use assay's --junit");
    if (!List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    std::string pattern = listing_.units[position].id;
    RE2::GlobalReplace(&pattern, R"([][\\^$.|?*+()])", R"(\\\0)");
    return Format("{} --output-on-failure -R {}", command_.Text(), ShellQuote("^" + pattern + "$"));
  }

 private:
  // Nothing when the shard must end.
  std::optional<std::string> Ask(const std::vector<std::string>& options) {
    std::string output;
    shard_.Run({.argv = command_.Argv(options),
                .on_data = [&](std::string_view line) { output.append(line).push_back('\n'); }});
    if (!shard_.Conclude({.failure_code = kTestsFailed})) return std::nullopt;
    return output;
  }

  std::optional<std::vector<int>> AskForNumbers(const std::vector<std::string>& options) {
    const auto output = Ask(options);
    if (!output) return std::nullopt;
    std::vector<int> numbers;
    re2::StringPiece rest(*output);
    static const RE2 kLine(R"((?m)^ +Test +#(\d+): )", RE2::Latin1);
    for (int number = 0; RE2::FindAndConsume(&rest, kLine, &number);) numbers.push_back(number);
    return numbers;
  }

  bool List() {
    const auto json = Ask({"--show-only=json-v1"});
    const auto numbers = json ? AskForNumbers({"-N"}) : std::nullopt;
    // -I counts among the tests that the command's other filters pass, before fixtures are added.
    const auto places = numbers ? AskForNumbers({"-N", "-FA", ".*", "-I", ",,"}) : std::nullopt;
    if (!json || !numbers || !places) return false;
    auto units = ParseCtestListing(*json);
    if (!units || units->size() != numbers->size()) {
      shard_.GiveUp(Cause::kEnvironment,
                    units ? "ctest -N did not print the tests; is it set to be quiet?"
                          : units.error().message);
      return false;
    }
    listing_.units = std::move(*units);
    for (Position position = 0; position < numbers->size(); ++position) {
      positions_[(*numbers)[position]] = position;
    }
    for (int place = 1; const int number : *places) {
      if (positions_.contains(number)) places_[positions_[number]] = place;
      ++place;
    }
    listing_.stop_after_failures = HasOption(command_, "--stop-on-failure") ? 1 : 0;
    shard_.List(listing_);
    return true;
  }

  // A fixture that the command's filter leaves out has no place. It runs with the tests that need
  // it.
  void AddPlaces(Position position, std::set<Position>& visited, std::set<int>& places) const {
    if (!visited.insert(position).second) return;
    if (const auto place = places_.find(position); place != places_.end()) {
      places.insert(place->second);
      return;
    }
    for (const std::string& bond : listing_.units[position].bonds) {
      if (!bond.starts_with("fixture")) continue;
      for (Position other = 0; other < listing_.units.size(); ++other) {
        if (std::ranges::count(listing_.units[other].bonds, bond) > 0)
          AddPlaces(other, visited, places);
      }
    }
  }

  void RunBatch(const std::vector<Task>& tasks) {
    std::set<Position> visited;
    std::set<int> places;
    for (const Task& task : tasks) AddPlaces(task.position, visited, places);
    std::string selection = "0,0,0";
    for (const int place : places) selection += Format(",{}", place);
    const Path file = shard_.NewFile("selection");
    // With no place after the zeros, CTest would run everything.
    const Result<> written = places.empty() ? Invalid("ctest has no way to select these tests")
                                            : WriteFile(file, selection + "\n");
    if (!written) {
      shard_.GiveUp(Cause::kPlatform, written.error().message);
      return;
    }
    CtestTranscript transcript(shard_, positions_);
    shard_.Run({.argv = command_.Argv({"-I", file, "--verbose", "-j1"}),
                .variables = {{"CTEST_OUTPUT_ON_FAILURE", "0"},
                              {"CTEST_PROGRESS_OUTPUT", "0"},
                              {"CLICOLOR_FORCE", "0"}},
                .on_output = [&](std::string_view line) { transcript.Hear(line); }});
    transcript.Settle();
    shard_.Conclude({.failure_code = kTestsFailed, .tests_are_processes = true});
  }

  Shard& shard_;
  Command command_ = WithoutClashingOptions(shard_.claim().suite.command);
  Listing listing_{.framework = "ctest", .dispatch = Dispatch::kBatch};
  std::map<int, Position> positions_;  // By CTest's test number.
  std::map<Position, int> places_;
};

std::optional<std::size_t> FindIn(const Command& command, const Environment& /*environment*/) {
  return FindWord(command, {"ctest", "ctest3"});
}

}  // namespace

Framework Ctest() {
  return {.name = "ctest",
          .find_in = FindIn,
          .make = MakeAdapter<CtestAdapter>,
          .draft = DraftCtest,
          .find_retries = FindCtestRetries};
}

}  // namespace assay
