#include <boost/json/value.hpp>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "cli/workspace.h"
#include "features/onboarding/cli/draft_text.h"
#include "features/onboarding/cli/drafting.h"
#include "features/registry.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

struct InitOptions : CommonOptions {
  std::string ci;
  bool dry_run = false;
  bool force = false;

  Arguments Declare() override {
    return {{"--ci github|gitlab|jenkins", &ci, "Whose step to give (the one in use)"},
            {"--dry-run", &dry_run, "Print the file, and write nothing"},
            {"--force", &force, "Replace a suite file that exists"},
            SuiteFileArgument()};
  }
};

void PrintDrafts(const Path& file, const std::vector<Draft>& drafts, std::string_view ci_step) {
  const Console out = Console::Out();
  out.Line(PrintableLine(
      Format("Wrote {}, with {}:", file.string(), Plural(std::ssize(drafts), "suite"))));
  for (const Draft& draft : drafts)
    out.Line(
        PrintableLine(Format("  {}: {}  (found by {})", draft.name, draft.command, draft.because)));
  out.Line("\nNext: `assay run`, then `assay check`. The step for CI:\n");
  out.Block(Trim(ci_step), 2);
}

Result<ExitCode> Initialise(const InitOptions& options) {
  const Workspace workspace = Workspace::Locate(options);
  const std::optional<CiKind> asked = ASSAY_TRY(ChoiceOf<CiKind>("--ci", options.ci));
  if (Exists(workspace.suite_file) && !options.force && !options.dry_run) {
    return Invalid("{} exists; --dry-run prints a new draft, and --force replaces it",
                   workspace.suite_file.string());
  }
  const Repository repository = ASSAY_TRY(Repository::Open(workspace.folder));
  const std::vector<Draft> drafts = ASSAY_TRY(DraftSuites(repository));
  if (drafts.empty()) {
    return Invalid(
        "no tests of a known framework were found in {}. Any command can be a suite; write {} as\n"
        "  suites:\n"
        "    tests: {{command: make test, report: none, timeout: 30m}}\n"
        "with `reports: GLOB` in place of `report: none` if it writes test reports",
        workspace.folder.string(), workspace.suite_file.string());
  }

  const CiKind kind = asked.value_or(CiOf(repository));
  const std::string step = CiStep(kind, options.suite_file);
  const std::string text = SuiteFileText(drafts, step);
  if (!options.dry_run) ASSAY_TRY(WriteFile(workspace.suite_file, text));

  if (options.json) {
    json::array suites;
    for (const Draft& draft : drafts)
      suites.push_back(
          {{"name", draft.name}, {"command", draft.command}, {"foundBy", draft.because}});
    PrintJson(json::object{{"file", workspace.suite_file.string()},
                           {"suites", std::move(suites)},
                           {"ci", Name(kind)},
                           {"ciStep", step},
                           {"text", text}});
  } else if (options.dry_run) {
    Console::Out().Write(Printable(text));
  } else {
    PrintDrafts(workspace.suite_file, drafts, step);
  }
  return ExitCode::kDone;
}

}  // namespace

Commands InitCommands() {
  return {MakeCommand("init", "Draft a suite file for this repository, with its step for CI",
                      {"", "--ci gitlab", "--dry-run"}, Initialise)};
}

}  // namespace assay
