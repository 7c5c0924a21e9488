#include "frameworks/go/go_package.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"

namespace assay {
namespace {

// Go passes its own flags on as -test.NAME=VALUE, but those after -args come as they were typed.
std::map<std::string, std::string> TakeGoTestFlags(GoPackage& package) {
  static const RE2 kFlag(R"((?s)--?test\.(\w+)(=?)(.*))");
  static const RE2 kWithValue("run|skip|count|cpu|bench|fuzz|list|coverprofile|gocoverdir");
  static const RE2 kOurs("run|v|failfast|coverprofile");
  const std::vector<std::string>& argv = package.launch.argv;
  std::map<std::string, std::string> flags;
  for (std::size_t at = 1; at < argv.size(); ++at) {
    std::string name;
    std::string equals;
    std::string value;
    std::string word = argv[at];
    if (RE2::FullMatch(word, kFlag, &name, &equals, &value)) {
      if (equals.empty() && RE2::FullMatch(name, kWithValue) && at + 1 < argv.size()) {
        value = argv[++at];
        word += "=" + value;
      }
      flags[name] = value;
    }
    if (!RE2::FullMatch(name, kOurs)) package.arguments.push_back(std::move(word));
  }
  return flags;
}

// The go command has removed the folder that it made for the counters.
void MoveGoCoverageFolder(GoPackage& package) {
  const auto folder = package.launch.environment.find("GOCOVERDIR");
  if (folder == package.launch.environment.end()) return;
  const auto flag = std::ranges::find(package.arguments, "-test.gocoverdir=" + folder->second);
  if (flag == package.arguments.end()) return;
  folder->second = package.launch.entry;
  *flag = "-test.gocoverdir=" + folder->second;
}

}  // namespace

Result<GoPackage> ReadGoPackage(RecordedLaunch launch) {
  const std::vector<std::string> origin = ASSAY_TRY(ReadNullSeparated(launch.entry / "origin"));
  if (origin.size() != 2) return Fail(ErrorCode::kUnavailable, "a package's record is cut short");
  GoPackage package{.name = origin[1], .go_folder = origin[0]};
  package.go_command = ASSAY_TRY(ReadNullSeparated(launch.entry / "command"));
  launch.argv.front() = launch.entry / Path(launch.argv.front()).filename();
  package.launch = std::move(launch);

  std::map<std::string, std::string> flags = TakeGoTestFlags(package);
  for (const char* mode : {"bench", "fuzz", "list"}) {
    if (!flags[mode].empty() && flags[mode] != "^$") {
      return Invalid("-{} does more than run tests; leave it out, or set `report: none`", mode);
    }
  }
  MoveGoCoverageFolder(package);
  package.filter = ASSAY_TRY(GoFilter::Parse(flags["run"], flags["skip"]));
  package.rounds = static_cast<int>(ParseInteger(flags["count"]).value_or(1) *
                                    (1 + std::ranges::count(flags["cpu"], ',')));
  package.fails_fast = flags.contains("failfast") && flags["failfast"] != "false";
  package.wanted_profile = flags.contains("coverprofile");
  return package;
}

std::vector<std::string> NarrowGoCommand(std::span<const std::string> command,
                                         const std::string& package, const std::string& run) {
  static const RE2 kSwitch(
      "--?(a|n|v|x|race|[am]san|cover|work|json|short|failfast|fullpath|benchmem|trimpath|"
      "linkshared|modcacherw|buildvcs|artifacts)");
  static const RE2 kReplaced("(?s)--?(json|run|C)(=.*)?");
  std::vector<std::string> files;
  std::vector<std::string> flags;
  auto word = std::ranges::find(command, "test");
  if (word != command.end()) ++word;
  for (; word != command.end() && *word != "-args"; ++word) {
    if (!word->starts_with('-')) {
      if (word->ends_with(".go")) files.push_back(*word);
      continue;
    }
    const auto flag = word;
    const bool takes_next = !word->contains('=') && !RE2::FullMatch(*word, kSwitch) &&
                            word + 1 != command.end() && !word[1].starts_with('-');
    if (takes_next) ++word;
    if (!RE2::FullMatch(*flag, kReplaced)) flags.insert(flags.end(), flag, word + 1);
  }
  std::vector<std::string> narrow = {command.empty() ? "go" : command.front(), "test", "-count=1",
                                     "-run", run};
  if (files.empty()) files.push_back(package);
  narrow.insert(narrow.end(), files.begin(), files.end());
  narrow.insert(narrow.end(), flags.begin(), flags.end());
  narrow.insert(narrow.end(), word, command.end());
  return narrow;
}

}  // namespace assay
