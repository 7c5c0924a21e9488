#include "adapters/go/go_adapter.h"

#include <re2/re2.h>

#include "adapters/go/go_controller.h"
#include "adapters/go/go_exec.h"
#include "adapters/go/go_hook.h"
#include "adapters/go/go_linking.h"
#include "adapters/go/go_onboarding.h"

namespace assay {
namespace {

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
          .hook = GoHook,
          .stand_ins = {{.name = "go", .main = GoStandIn},
                        {.name = kGoExecStandIn, .main = GoExecStandIn},
                        {.name = kGoToolStandIn, .main = GoToolStandIn}},
          .draft = DraftGoSuites,
          .find_retries = FindGoRetries};
}

}  // namespace assay
