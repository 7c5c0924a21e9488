#include "adapters/go/go_adapter.h"

#include "adapters/go/go_command.h"
#include "adapters/go/go_failure.h"
#include "adapters/go/go_filter.h"
#include "adapters/go/go_listing.h"
#include "adapters/go/go_rendering.h"
#include "adapters/go/go_sources.h"
#include "base/testing.h"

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

TEST(GoSourcesTest, OnlyRemarksAreLeftOut) {
  EXPECT_EQ(WithoutGoRemarks("// One.\npackage a // Two.\n\n// Three.\n"), "//\npackage a ");
  for (const char* source : {"//go:embed a\nvar a", "a(`\n// b\n`)", R"(a("\" // b"))",
                             R"(a('"', "// b"))", "a /* ` */ + `// b`", "a / `// b`", "`// b"}) {
    EXPECT_EQ(WithoutGoRemarks(source), source);
  }
}

TEST(GoCommandTest, FlagsEndWhereGoStopsReadingThem) {
  const GoCommand command({"go", "-C", "api", "test", "-run", "-race", "./...", "-colour", "red",
                           "-timeout", "5s", "-args", "-p", "1"},
                          "-p=4 '-exec=env A=b' -timeout=1s");
  EXPECT_TRUE(command.RunsTests());
  EXPECT_FALSE(command.IsOn("race"));
  EXPECT_EQ(command.Value("p"), "4");
  EXPECT_EQ(command.Value("exec"), "env A=b");
  EXPECT_EQ(command.Value("timeout"), "5s");
  EXPECT_EQ(Join(command.With({{"exec", "ours"}, {"timeout", "0"}}), " "),
            "go -C api test -exec=ours -run -race ./... -colour red -timeout=0 -args -p 1");
  EXPECT_EQ(Join(command.Narrowed("shop", "^A$", 7), " "),
            "-count=1 -run ^A$ shop -colour red -timeout 5s -args -p 1");
}

TEST(GoCommandTest, BuildingAndListingRunNoTests) {
  for (const char* line : {"go", "go vet", "go test -c", "go test -list .", "go test -n", "go -C"})
    EXPECT_FALSE(GoCommand(SplitGoWords(line), "").RunsTests()) << line;
}

TEST(GoCommandTest, DurationsHaveSeveralParts) {
  EXPECT_EQ(ParseGoDuration("1m30.5s"), 90'500ms);
  EXPECT_EQ(ParseGoDuration("0"), 0s);
  for (const char* text : {"", "5", "s", "-1s", "1day"})
    EXPECT_FALSE(ParseGoDuration(text)) << text;
}

// As Go 1.27 prints a t.Log, and then a t.Error of two lines with a colour code in it.
constexpr std::string_view kMarkedOutput =
    "    a_test.go:5: connecting\n"
    "\x0f    a_test.go:9: got \x1b\x1b[31m3\n"
    "        want 4\x0e\n"
    "    a_test.go:10: closing\n";

TEST(GoFailureTest, OnlyMarkedErrorsTellOneFailureFromAnother) {
  const Observation failure = DescribeGoFailure(kMarkedOutput, {}, "");
  EXPECT_EQ(failure.message, "a_test.go:9: got \x1b[31m3\n    want 4");
  EXPECT_EQ(failure.statement, "a_test.go:9");
  EXPECT_THAT(failure.output, testing::HasSubstr("connecting\n    a_test.go:9"));
}

TEST(GoRenderingTest, MarksAreNotPrintedAndAnEscapedOneFramesNothing) {
  const std::string framed =
      Format("\x16=== RUN   TestA\n{}    a_test.go:11: \x1b\x16PASS\n\x16--- FAIL: TestA (0.00s)\n",
             kMarkedOutput);
  EXPECT_EQ(RenderGoOutput(framed, GoVerbosity::kQuiet),
            "--- FAIL: TestA (0.00s)\n    a_test.go:5: connecting\n"
            "    a_test.go:9: got \x1b[31m3\n        want 4\n    a_test.go:10: closing\n"
            "    a_test.go:11: \x16PASS\n");
}

TEST(GoFilterTest, ANarrowedFilterSelectsJustTheWantedTests) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SeededRandom random(seed);
    const GoFilter users =
        GoFilter::Parse(Format("{}/x|({}|[|/])", random.Letters("AB", 2), random.Letters("AB", 3)),
                        "")
            .value();
    std::set<std::string> all;
    while (all.size() < 8) all.insert("Test" + random.Letters("AB", 1 + random.Below(4)));
    std::vector<std::string> wanted;
    for (const std::string& test : all) {
      if (users.Selects(test) && random.Percent(50)) wanted.push_back(test);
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
