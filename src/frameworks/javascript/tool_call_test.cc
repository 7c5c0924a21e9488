#include "frameworks/javascript/tool_call.h"

#include <string>
#include <vector>

#include "base/testing.h"
#include "base/text.h"
#include "frameworks/jest/jest_onboarding.h"
#include "frameworks/playwright/playwright_onboarding.h"
#include "frameworks/vitest/vitest_onboarding.h"

namespace assay {
namespace {

class JavascriptPackage : public testing::Test {
 protected:
  ~JavascriptPackage() override { RemoveTree(folder_); }

  void Write(const std::string& name, std::string_view text) {
    ASSERT_TRUE(MakeFolder((folder_ / name).parent_path()));
    ASSERT_TRUE(WriteFile(folder_ / name, text));
  }
  ToolCall Call(const std::string& line, std::string_view tool = "jest") {
    return FindToolCall({.shell = line}, tool, folder_);
  }
  Repository Open() { return Repository::Open(folder_).value(); }

 private:
  Path folder_ = Path(testing::TempDir()) / RandomHex(8);
};

TEST_F(JavascriptPackage, AToolIsFoundAsUsersCallItAndEachNpmGetsItsSeparator) {
  Write("package.json",
        "\xEF\xBB\xBF{\r\n"
        R"("scripts": {"test": "npm run unit", "ci": "tsc && jest",
                            "unit": "cross-env TZ=UTC jest -t 'a|b' 2>&1"}})");
  Write("web/package.json", R"({"scripts": {"test": "react-scripts test"}})");
  const std::vector<std::pair<std::string, std::size_t>> separators = {
      {"npx jest@29", 0},
      {"node node_modules/jest/bin/jest.js", 0},
      {"yarn jest", 0},
      {"pnpm exec jest", 0},
      {"yarn unit", 0},
      {"pnpm run ci", 0},
      {"npm exec jest", 1},
      {"npm run unit -- --ci", 0},
      {"npm -s run ci", 1},
      {"npm t", 2},
      {"npm test -- --", 0},
      {"cd web && npm test", 1},
      {"npm --prefix web test", 1},
      {"npm i jest && npx jest", 0}};
  for (const auto& [line, count] : separators) {
    const ToolCall call = Call(line);
    EXPECT_TRUE(call.word && call.starts == 1 && call.is_last) << line;
    EXPECT_EQ(call.separators.size(), count) << line;
  }
}

TEST_F(JavascriptPackage, OtherCommandsAreNotTakenForIt) {
  Write("package.json", R"({"scripts": {"test": "mocha", "a": "npm run a && npm run a", "b": 1}})");
  for (const char* line :
       {"npm test", "npm run a", "npm run b", "cd jest && make", "jest-codemods"})
    EXPECT_FALSE(Call(line).word) << line;
  EXPECT_FALSE(Call("npx playwright install", "playwright").word);
  EXPECT_EQ(Call("npx playwright install && npx playwright test", "playwright").starts, 1);
}

TEST_F(JavascriptPackage, ArgumentsReachTheToolOnlyIfEveryScriptEndsWithTheNext) {
  for (unsigned seed = 0; seed < 50; ++seed) {
    Dice dice(seed);
    const int depth = 1 + dice.Below(5);
    std::vector<std::string> scripts;
    bool ends_with_it = true;
    for (int level = 0; level < depth; ++level) {
      const bool goes_on = dice.Below(4) == 0;
      ends_with_it &= !goes_on;
      scripts.push_back(Format(R"("s{}": "{}{}{}")", level, dice.Below(2) == 0 ? "tsc; " : "",
                               level + 1 == depth ? "jest" : Format("npm run s{}", level + 1),
                               goes_on ? " && eslint" : ""));
    }
    Write("package.json", R"({"scripts": {)" + Join(scripts, ",") + "}}");
    const ToolCall call = Call("npm run s0");
    EXPECT_EQ(call.is_last, ends_with_it) << "seed " << seed;
    EXPECT_TRUE(!ends_with_it || std::ssize(call.separators) == depth) << "seed " << seed;
  }
}

TEST_F(JavascriptPackage, ADraftTakesAScriptThatWillDoAndTheLockFilesManager) {
  Write("web/package.json", R"({"devDependencies": {"jest": "30", "vitest": "4"},
      "scripts": {"test": "jest && tsc", "w": "vitest --watch", "unit": "vitest"}})");
  Write("web/pnpm-lock.yaml", "");
  EXPECT_EQ(DraftJest(Open()).at(0).command, "cd web && pnpm exec jest");
  const Draft draft = DraftVitest(Open()).at(0);
  EXPECT_EQ(draft.name, "web-vitest");
  EXPECT_EQ(draft.command, "cd web && pnpm run unit");
  EXPECT_EQ(draft.setup, "cd web && pnpm install --frozen-lockfile");
  EXPECT_TRUE(DraftPlaywright(Open()).empty());
}

TEST_F(JavascriptPackage, PlaywrightsBrowsersAreInstalledOnlyForTestsThatNeedThem) {
  Write("package.json", R"({"devDependencies": {"@playwright/test": "1"}})");
  EXPECT_FALSE(DraftPlaywright(Open()).at(0).setup.contains("playwright install"));
  Write("a.spec.ts", "test('a', async ({ page }) => {});");
  EXPECT_TRUE(DraftPlaywright(Open()).at(0).setup.ends_with("playwright install"));
}

TEST_F(JavascriptPackage, RetriesAreFoundUnlessTheyAreOffOrSomebodyElses) {
  const auto places = [&](const std::string& options) {
    std::vector<std::string> found;
    for (const auto& loops :
         {FindJestRetries(Open(), {}),
          FindVitestRetries(Open(), {.command = {.shell = "vitest --retry" + options}}),
          FindPlaywrightRetries(Open(),
                                {.command = {.shell = "playwright test --retries" + options}})})
      for (const RetryLoop& loop : loops) found.push_back(loop.where);
    return found;
  };
  Write("setup.js", "jest.retryTimes(0);\n// jest.retryTimes(3);");
  Write("vitest.config.ts", "export default { test: { retry: 0 } };");
  Write("a.test.ts", "test('a', () => fetch(url, { retry: 3 }));\nnew Client({ retry: 3 });");
  Write("playwright.config.ts", "export default { retries: 0 };");
  EXPECT_THAT(places("=0"), testing::IsEmpty());

  Write("setup.js", "\r\njest.retryTimes(3);\r\n");
  Write("vitest.config.ts", "export default { test: { retry: 2 } };");
  Write("a.test.ts", "test('a', { retry: 2 }, () => {});");
  Write("playwright.config.ts", "export default { retries: process.env.CI ? 2 : 0 };");
  EXPECT_THAT(places(" 2"),
              testing::ElementsAre("setup.js:2", "the command", "vitest.config.ts:1", "a.test.ts:1",
                                   "the command", "playwright.config.ts:1"));
}

}  // namespace
}  // namespace assay
