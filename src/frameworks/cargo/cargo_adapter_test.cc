#include "frameworks/cargo/cargo_adapter.h"

#include "base/testing.h"
#include "frameworks/cargo/libtest_options.h"
#include "frameworks/cargo/nextest_command.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

TEST(CargoAdapterTest, IsRecognisedAsUsersTypeIt) {
  const auto found = [](const char* line) {
    return Cargo().find_in({.shell = line}, {}).has_value();
  };
  for (const char* line : {"cargo test", "cd core && cargo +stable --color never t --workspace",
                           "cargo build && cargo nextest run"}) {
    EXPECT_TRUE(found(line)) << line;
  }
  for (const char* line : {"cargo build --test api && pytest", "cargo nextest list", "cargo"})
    EXPECT_FALSE(found(line)) << line;
}

TEST(LibtestOptionsTest, NoWantedDocTestIsEverLeftOut) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    std::vector<std::string> listed;
    std::vector<std::string> wanted;
    for (int line = 1; line < 30; ++line) {
      listed.push_back(Format("{}.rs - {} (line {})", dice.Letters("ab", 1 + dice.Below(2)),
                              dice.Letters("xy", dice.Below(3)), line));
      if (line == 14 || dice.Percent(20)) wanted.push_back(listed.back());
    }
    const LibtestOptions chosen = ChooseDocTests(listed, wanted);
    for (const std::string& name : wanted) EXPECT_TRUE(chosen.Selects(name)) << seed << name;
    EXPECT_LT(std::ranges::count_if(listed, [&](const auto& name) { return chosen.Selects(name); }),
              wanted.size() + 4)
        << seed;
  }
}

TEST(NextestCommandTest, EachOptionGoesWhereNextestTakesIt) {
  const std::vector<std::string> argv = {"cargo",        "nextest", "run",     "-p",        "a",
                                         "-j4",          "-E",      "test(x)", "--retries", "2",
                                         "--max-fail=3", "--",      "--skip",  "y"};
  const NextestCommand command(argv);
  EXPECT_EQ(Join(command.List(), " "),
            "nextest list --message-format=json -p a -E test(x) -- --skip y");
  EXPECT_EQ(Join(command.Run({"ours"}), " "), "nextest run -p a --retries 2 ours -- --skip y");
  EXPECT_EQ(command.stop_after_failures(), 3);
}

TEST(CargoOnboardingTest, AWorkspaceGetsOneSuite) {
  const TemporaryFolder folder;
  const auto drafts = [&] { return Cargo().draft(Repository::Open(folder.path()).value()); };
  EXPECT_THAT(drafts(), IsEmpty());
  folder.Write("core/Cargo.toml", "[package]\r\n");
  EXPECT_THAT(drafts(), ElementsAre(Field(&Draft::command, "cd core && cargo test")));
  folder.Write("Cargo.toml", "[workspace]\r\n");
  EXPECT_THAT(drafts(), ElementsAre(Field(&Draft::command, "cargo test --workspace")));
}

TEST(CargoOnboardingTest, NextestsRetriesCountOnlyUnderNextest) {
  const TemporaryFolder folder;
  const auto loops = [&](const char* line) {
    return Cargo().find_retries(Repository::Open(folder.path()).value(),
                                {.command = {.shell = line}});
  };
  folder.Write(".config/nextest.toml", "[profile.default]\nretries = 0\n# retries = 1\n");
  EXPECT_THAT(loops("cargo nextest run"), IsEmpty());
  EXPECT_THAT(loops("cargo nextest run --retries 2"),
              ElementsAre(Field(&RetryLoop::where, "the command")));
  folder.Write(".config/nextest.toml",
               "[profile.ci]\nretries = { backoff = 'fixed', count = 2 }\n");
  EXPECT_THAT(loops("cargo nextest run"),
              ElementsAre(Field(&RetryLoop::where, ".config/nextest.toml:2")));
  EXPECT_THAT(loops("cargo test"), IsEmpty());
}

}  // namespace
}  // namespace assay
