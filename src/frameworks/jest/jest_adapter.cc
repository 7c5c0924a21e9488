#include "frameworks/jest/jest_adapter.h"

#include <string>
#include <vector>

#include "frameworks/javascript/javascript_adapter.h"
#include "frameworks/jest/jest_onboarding.h"

namespace assay {
namespace {

constexpr std::string_view kJestSequencerPath = "jest/assay_jest_sequencer.cjs";
constexpr std::string_view kJestSequencer =
#include "frameworks/jest/assay_jest_sequencer.cjs.inc"
    ;
constexpr std::string_view kJestRunner =
#include "frameworks/jest/assay_jest_runner.cjs.inc"
    ;
constexpr std::string_view kJestCases =
#include "frameworks/jest/assay_jest_cases.cjs.inc"
    ;

class JestAdapter final : public JavascriptAdapter {
 public:
  explicit JestAdapter(Shard& shard)
      : JavascriptAdapter(shard, "jest",
                          {{.path = kJestSequencerPath, .text = kJestSequencer},
                           {.path = "jest/assay_jest_runner.cjs", .text = kJestRunner},
                           {.path = "jest/assay_jest_cases.cjs", .text = kJestCases}}) {}

 private:
  Result<std::vector<std::string>> ListingArguments() override {
    if (call().Has("--testSequencer"))
      return Invalid("the command has --testSequencer; remove it, since Assay orders the files");
    if (call().Has("--listTests")) return Invalid("the command only lists tests");
    return std::vector<std::string>{Sequencer(), "--forceExit"};
  }

  // A failure may yet pass on its retry, so the platform decides when to stop.
  Result<std::vector<std::string>> BatchArguments(const std::vector<Task>& /*tasks*/) override {
    std::vector<std::string> arguments = {Sequencer(), "--bail=0"};
    // Jest ends a worker that has leaked a timer or a socket. Here there is no worker to end.
    if (catalogue().settings().uses_workers) arguments.emplace_back("--forceExit");
    return arguments;
  }

  // A split file would be loaded again at each turn, beside whatever it had left open.
  [[nodiscard]] bool Pulls() const override {
    return shard().claim().suite.split_by != SplitBy::kTest;
  }

  [[nodiscard]] std::string Sequencer() const {
    return "--testSequencer=" + ScriptPath(kJestSequencerPath);
  }
};

}  // namespace

Framework Jest() {
  return {.name = "jest",
          .find_in = [](const Command& command,
                        const Environment&) { return FindJavascriptTool(command, "jest"); },
          .make = MakeAdapter<JestAdapter>,
          .draft = DraftJest,
          .find_retries = FindJestRetries};
}

}  // namespace assay
