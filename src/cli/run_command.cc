#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/embedded_run.h"
#include "formats/choices.h"
#include "formats/suite_file.h"
#include "formats/suite_settings.h"
#include "frameworks/registry.h"

namespace assay {
namespace {

// The same command gets the same name, and so finds its timings again.
std::string NameFor(const Command& command) {
  // A GoogleTest program or a script has a name of its own.
  const std::string_view framework = Recognise(command, CurrentEnvironment()).name;
  if (framework != "gtest" && framework != "command") return std::string(framework);
  const std::vector<std::string> words = command.RoughWords();
  const auto script = std::ranges::find_if(words, [](const std::string& word) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(word, ignored);
  });
  const std::string name =
      words.empty() ? "" : Path(script == words.end() ? words.front() : *script).stem();
  return CheckSuiteName(name) ? name : "command";
}

Result<std::vector<Suite>> SuiteFromCommand(const Options& options,
                                            const std::vector<std::string>& words) {
  if (words.empty()) return Invalid("a command must follow --, as in `assay run -- pytest`");
  if (!options.suites.empty() || !options.suite_file.empty()) {
    return Invalid("give either suites from a file or a command after --, not both");
  }
  const bool is_shell_line = words.size() == 1 && words[0].contains(' ') && !Exists(words[0]);
  Suite suite{.command = is_shell_line ? Command{.shell = words[0]} : Command{.words = words}};
  suite.name = options.name.empty() ? NameFor(suite.command) : options.name;
  ASSAY_TRY(CheckSuiteName(suite.name));
  return std::vector{suite};
}

Result<std::vector<Suite>> SuitesFromFile(const Options& options, const Path& file) {
  if (!options.name.empty())
    return Invalid("--name is for a command after --; a suite file names its suites");
  if (!Exists(file)) {
    return Invalid(
        "there is no {}; name a suite file with -f, or give a command, as in `assay run -- pytest`",
        file.string());
  }
  const auto all = ReadSuiteFile(file, FrameworkNames());
  if (!all) return Invalid("{}", all.error().message);
  if (options.suites.empty()) return all;

  std::vector<std::string> names(all->size());
  std::ranges::transform(*all, names.begin(), &Suite::name);
  std::vector<Suite> chosen;
  for (const std::string& name : options.suites) {
    const auto suite = std::ranges::find(*all, name, &Suite::name);
    if (suite == all->end()) {
      const auto nearest = Nearest(name, names);
      return Invalid("{} has no suite '{}'{} It has {}", file.string(), name,
                     nearest ? Format("; did you mean {}?", *nearest) : ".", Join(names, ", "));
    }
    if (std::ranges::count(chosen, name, &Suite::name) == 0) chosen.push_back(*suite);
  }
  return chosen;
}

}  // namespace

Result<ExitCode> RunCommand(const Options& options) {
  const Workspace workspace = ASSAY_TRY(Workspace::Locate(options));
  const auto urgency = ParseChoice<Urgency>(options.urgency);
  if (!urgency) return Invalid("--urgency: {}", urgency.error().message);
  if (!CheckSuiteName(options.tenant))
    return Invalid("--tenant: a name is made of letters, digits and dashes");

  std::vector<Suite> suites =
      ASSAY_TRY(options.command ? SuiteFromCommand(options, *options.command)
                                : SuitesFromFile(options, workspace.suite_file));
  std::vector<Submission> submissions;
  submissions.reserve(suites.size());
  for (Suite& suite : suites) {
    submissions.push_back({.suite = std::move(suite),
                           .folder = workspace.folder,
                           .tenant = options.tenant,
                           .urgency = *urgency});
  }
  return RunEmbedded(workspace, std::move(submissions), options);
}

}  // namespace assay
