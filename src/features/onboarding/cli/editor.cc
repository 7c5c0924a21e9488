// What shells and editors need in order to help.

#include <array>
#include <utility>

#include "adapters/registry.h"
#include "api/openapi.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "cli/workspace.h"
#include "config/config_file.h"
#include "config/suite_file.h"
#include "features/onboarding/cli/completion.h"
#include "features/onboarding/cli/manual_page.h"
#include "features/registry.h"
#include "schema/json.h"

namespace assay {
namespace {

struct CompletionOptions : CommonOptions {
  static constexpr bool kTakesCommand = true;
  std::string name;

  Arguments Declare() override { return {{"bash|zsh|fish", &name, "The shell"}}; }
};

struct SchemaOptions : CommonOptions {
  std::string name;

  Arguments Declare() override { return {{"suite|platform|api", &name, "Which file's (suite)"}}; }
};

enum class Shell : std::uint8_t { kBash, kZsh, kFish };
constexpr auto NamesOf(Shell /*tag*/) {
  return std::to_array<std::string_view>({"bash", "zsh", "fish"});
}

// Each asks the program itself, so it never falls behind.
constexpr std::array kCompletionScripts = {
    R"sh(_assay() { mapfile -t COMPREPLY < <(assay completion -- "${COMP_WORDS[@]:1:COMP_CWORD}"); }
complete -o default -F _assay assay
)sh",
    R"sh(#compdef assay
_assay() {
  local -a found
  found=(${(f)"$(assay completion -- "${(@)words[2,CURRENT]}")"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _assay ]]; then _assay; else compdef _assay assay; fi
)sh",
    R"sh(function __assay_words
    set -l current (commandline -ct)
    assay completion -- (commandline -opc)[2..] "$current" | string match '*'
end
complete -c assay -n '__assay_words >/dev/null' -f -a '(__assay_words)'
)sh"};

enum class SchemaKind : std::uint8_t { kSuite, kPlatform, kApi };
constexpr auto NamesOf(SchemaKind /*tag*/) {
  return std::to_array<std::string_view>({"suite", "platform", "api"});
}

Result<ExitCode> PrintCompletion(const CompletionOptions& options) {
  if (!options.command) {
    const auto shell = ASSAY_TRY(ChoiceOf<Shell>("the shell", options.name));
    if (!shell) return Invalid("name a shell: bash, zsh or fish");
    Console::Out().Write(kCompletionScripts.at(std::to_underlying(*shell)));
    return ExitCode::kDone;
  }
  const SuiteFile file = ReadSuiteFile(Workspace::Locate({}).suite_file).value_or(SuiteFile());
  std::vector<std::string> suites;
  suites.reserve(file.suites.size());
  for (const Suite& suite : file.suites) suites.push_back(suite.name);
  for (const std::string& word : CompletionsOf(*options.command, AllCommands(), suites))
    Console::Out().Line(word);
  return ExitCode::kDone;
}

Result<ExitCode> PrintSchema(const SchemaOptions& options) {
  const SchemaKind kind =
      ASSAY_TRY(ChoiceOf<SchemaKind>("the file", options.name)).value_or(SchemaKind::kSuite);
  if (kind == SchemaKind::kApi) {
    PrintJson(OpenApiDocument(AllRoutes()));
    return ExitCode::kDone;
  }
  PrintJson(kind == SchemaKind::kSuite ? FileSchema("assay.yaml", *schema::TableOf<SuiteFile>())
                                       : PlatformSchema());
  return ExitCode::kDone;
}

Result<ExitCode> PrintManual(const CommonOptions& options) {
  const Commands commands = AllCommands();
  Console::Out().Write(options.json ? ManualAsJson(commands) : ManualPage(commands));
  return ExitCode::kDone;
}

}  // namespace

Commands EditorCommands() {
  return {
      MakeCommand("completion", "Print the script that completes commands in a shell",
                  {"bash > ~/.local/share/bash-completion/completions/assay",
                   "fish > ~/.config/fish/completions/assay.fish"},
                  PrintCompletion),
      MakeCommand("schema",
                  "Print the JSON Schema of assay.yaml or platform.yaml, or the OpenAPI document",
                  {"suite > assay.schema.json"}, PrintSchema),
      MakeCommand("manual", "Print the manual page, with every command and flag", {"| man -l -"},
                  PrintManual)};
}

}  // namespace assay
