#include "frameworks/go/go_adapter.h"

#include "base/testing.h"
#include "frameworks/go/go_filter.h"
#include "frameworks/go/go_listing.h"

namespace assay {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

TEST(GoAdapterTest, IsRecognisedAsUsersTypeIt) {
  const auto found = [](const char* line) { return Go().find_in({.shell = line}, {}).has_value(); };
  for (const char* line : {"go test ./...", "cd api && CGO_ENABLED=0 /usr/local/go/bin/go test",
                           "go -C api test", "go tool gotestsum", "go1.22.0 test"}) {
    EXPECT_TRUE(found(line)) << line;
  }
  for (const char* line : {"go build ./... && pytest", "cargo test", "cd go; test -e x",
                           "go test -v | go-junit-report > $XML_OUTPUT_FILE"}) {
    EXPECT_FALSE(found(line)) << line;
  }
}

TEST(GoFilterTest, ANarrowedFilterSelectsJustTheWantedTests) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const GoFilter users =
        GoFilter::Parse(Format("{}/x|({}|[|/])", dice.Letters("AB", 2), dice.Letters("AB", 3)), "")
            .value();
    std::set<std::string> all;
    while (all.size() < 8) all.insert("Test" + dice.Letters("AB", 1 + dice.Below(4)));
    std::vector<std::string> wanted;
    for (const std::string& test : all) {
      if (users.Selects(test) && dice.Percent(50)) wanted.push_back(test);
    }
    const GoFilter narrowed = GoFilter::Parse(users.Only(wanted), "").value();
    for (const std::string& test : all)
      EXPECT_EQ(narrowed.Selects(test), std::ranges::count(wanted, test) > 0) << seed << test;
  }
}

TEST(GoListingTest, OutputOfTestMainNeitherAddsNorHidesATest) {
  const std::vector<std::string> lines = {"Testing",  "in TestMain", "ready...TestA",
                                          "Test测试", "BenchmarkB",  "Example"};
  EXPECT_THAT(ParseGoListing(lines, {{"TestA", {"a_test.go"}}, {"TestMain", {"a_test.go"}}}),
              ElementsAre("TestA", "Test测试", "Example"));
}

TEST(GoOnboardingTest, EachModuleWithTestsGetsASuite) {
  const TemporaryFolder folder;
  EXPECT_THAT(Go().draft(Repository::Open(folder.path()).value()), IsEmpty());
  for (const char* file : {"go.mod", "a/a_test.go", "my api/go.mod", "my api/b_test.go",
                           "tools/go.mod", "a/testdata/go.mod", "a/testdata/c_test.go"}) {
    folder.Write(file);
  }
  const std::vector<Draft> drafts = Go().draft(Repository::Open(folder.path()).value());
  ASSERT_THAT(drafts, ElementsAre(Field(&Draft::command, "go test ./..."),
                                  Field(&Draft::command, "cd 'my api' && go test ./...")));
  EXPECT_EQ(drafts[1].name, "go-my-api");
}

TEST(GoOnboardingTest, RerunsAreFoundOnlyWhereTheSuiteMeetsThem) {
  const TemporaryFolder folder;
  folder.Write("Makefile", "test:\n\tgotestsum --rerun-fails\n");
  const auto loops = [&](const char* line) {
    return Go().find_retries(Repository::Open(folder.path()).value(), {.command = {.shell = line}});
  };
  EXPECT_THAT(loops("go test ./..."), IsEmpty());
  EXPECT_THAT(loops("make test"), ElementsAre(Field(&RetryLoop::where, "Makefile:2")));
  EXPECT_THAT(loops("gotestsum --rerun-fails=2"),
              ElementsAre(Field(&RetryLoop::where, "the command")));
}

}  // namespace
}  // namespace assay
