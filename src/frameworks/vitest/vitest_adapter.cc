#include "frameworks/vitest/vitest_adapter.h"

#include <string>
#include <vector>

#include "frameworks/javascript/javascript_adapter.h"
#include "frameworks/vitest/vitest_onboarding.h"

namespace assay {
namespace {

constexpr std::string_view kVitestReporterPath = "vitest/assay_vitest_reporter.cjs";
constexpr std::string_view kVitestReporter =
#include "frameworks/vitest/assay_vitest_reporter.cjs.inc"
    ;
constexpr std::string_view kVitestCases =
#include "frameworks/vitest/assay_vitest_cases.cjs.inc"
    ;
// Vitest would put any other module through the user's plugins.
constexpr std::string_view kVitestEntryPath = "vitest/entry.mjs";
constexpr std::string_view kVitestEntry = R"(import { createRequire } from "node:module";
export default createRequire(import.meta.url)("./assay_vitest_reporter.cjs");
)";

class VitestAdapter final : public JavascriptAdapter {
 public:
  explicit VitestAdapter(Shard& shard)
      : JavascriptAdapter(shard, "vitest",
                          {{.path = kVitestEntryPath, .text = kVitestEntry},
                           {.path = kVitestReporterPath, .text = kVitestReporter},
                           {.path = "vitest/assay_vitest_cases.cjs", .text = kVitestCases}}) {}

 private:
  Result<std::vector<std::string>> ListingArguments() override { return Arguments(); }

  Result<std::vector<std::string>> BatchArguments(const std::vector<Task>& /*tasks*/) override {
    std::vector<std::string> words = Arguments();
    if (!call().Has("--reporter")) words.emplace_back("--reporter=default");
    return words;
  }

  [[nodiscard]] std::vector<std::string> Arguments() const {
    return {"--reporter=" + ScriptPath(kVitestEntryPath)};
  }
};

}  // namespace

Framework Vitest() {
  return {.name = "vitest",
          .find_in = [](const Command& command,
                        const Environment&) { return FindJavascriptTool(command, "vitest"); },
          .make = MakeAdapter<VitestAdapter>,
          .draft = DraftVitest,
          .find_retries = FindVitestRetries};
}

}  // namespace assay
