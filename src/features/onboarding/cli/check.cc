#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/onboarding/cli/suite_check.h"
#include "features/registry.h"
#include "features/submission/cli/submissions.h"
#include "schema/json.h"

namespace assay {
namespace {

struct CheckOptions : RunOptions {
  bool strict = false;
  bool dry_run = false;

  Arguments Declare() override {
    return {{"SUITE", &suites, "Suites to check (all)"},
            {"--strict", &strict, "Exit with 1 if there is a warning"},
            {"--dry-run", &dry_run, "Start nothing: neither `setup` nor the listing"},
            TenantArgument(),
            SuiteFileArgument()};
  }
};

void PrintCheckedPlan(const Console& out, const SuiteFindings& findings) {
  if (findings.listing) {
    out.Line(Format("  plan: {} lists {}, which shards take as {}", findings.framework,
                    Plural(findings.listing->units, "unit"),
                    Plural(findings.listing->groups, "group")));
  }
  const std::optional<ExpectedPlan>& plan = findings.plan;
  if (!plan) {
    out.Line("  time: not known yet; after a run, its length and resources are checked too");
    return;
  }
  out.Line(Format("  time: about {} on {}; the tests took {} in all in {}",
                  FormatDuration(plan->expected), Plural(plan->shards, "shard"),
                  FormatDuration(plan->tests), plan->from_run));
}

void PrintFindings(const Console& out, const SuiteFindings& findings) {
  out.Line(Format("{}: {}", out.Paint(Style::kBold, findings.suite),
                  PrintableLine(Clip(findings.command, 300))));
  PrintCheckedPlan(out, findings);
  bool sound = findings.warnings.empty();
  for (const auto& [text, heading] :
       {std::pair(findings.refusal, "a run would be refused"),
        {findings.listing_error, "its tests could not be listed here"}}) {
    if (text.empty()) continue;
    out.Line(Format("  {}:", out.Paint(Style::kRed, heading)));
    out.Block(text, 4);
    sound = false;
  }
  for (const Warning& warning : findings.warnings) {
    const bool refused = warning.refused;
    out.Line(
        Format("  {} ({}): {}",
               out.Paint(refused ? Style::kRed : Style::kYellow, refused ? "refused" : "warning"),
               Name(warning.habit), PrintableLine(warning.what)));
    out.Line("    cost: " + PrintableLine(warning.cost));
    out.Line("    fix:  " + PrintableLine(warning.fix));
  }
  if (sound) out.Line("  " + out.Paint(Style::kGreen, "nothing to mend"));
}

ExitCode OutcomeOf(const SuiteFindings& findings, const CheckOptions& options,
                   const Workspace& workspace) {
  const std::vector<Warning>& warnings = findings.warnings;
  if (!findings.refusal.empty() || std::ranges::any_of(warnings, &Warning::refused))
    return ExitCode::kRefused;
  // A server's shards may have tools that this machine lacks.
  const bool broken = workspace.server.empty() && !findings.listing_error.empty();
  return broken || (options.strict && !warnings.empty()) ? ExitCode::kFailed : ExitCode::kDone;
}

Result<ExitCode> CheckSuites(const CheckOptions& options) {
  const Workspace workspace = Workspace::Locate(options);
  const std::vector<Submission> submissions = ASSAY_TRY(SubmissionsFrom(options, workspace));
  const Repository repository = ASSAY_TRY(Repository::Open(workspace.folder));
  ApiClient api(options);
  ExitCode worst = ExitCode::kDone;
  for (const Submission& submission : submissions) {
    const SuiteFindings findings =
        ASSAY_TRY(CheckSuiteHere(api, workspace, repository, submission, !options.dry_run));
    if (options.json) {
      PrintJson(ToJson(findings));
    } else {
      PrintFindings(Console::Out(), findings);
    }
    worst = Worse(worst, OutcomeOf(findings, options, workspace));
  }
  return worst;
}

}  // namespace

Commands CheckCommands() {
  return {MakeCommand("check", "Validate the suite file, show the plan, and warn of costly habits",
                      {"", "unit --strict", "--dry-run"}, CheckSuites)};
}

}  // namespace assay
