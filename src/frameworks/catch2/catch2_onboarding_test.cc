#include "frameworks/catch2/catch2_onboarding.h"

#include "base/testing.h"

namespace assay {
namespace {

TEST(DraftCatch2, ProposesEachProgramUnlessCtestRunsThem) {
  const TemporaryFolder top;
  top.Write("CMakeLists.txt", "project(Shop)\r\nadd_subdirectory(tests)\r\n");
  EXPECT_TRUE(DraftCatch2(Repository::Open(top.path()).value()).empty());

  const std::string lists =
      "add_library(aids aids.cc)\r\ntarget_link_libraries(aids Catch2::Catch2)\r\n"
      "add_executable(unit a.cc)\r\ntarget_link_libraries(unit\r\n  PRIVATE Catch2::Catch2)\r\n";
  top.Write("tests/CMakeLists.txt", lists + "# catch_discover_tests(unit)\r\n");
  const std::vector<Draft> drafts = DraftCatch2(Repository::Open(top.path()).value());
  ASSERT_EQ(drafts.size(), 1);
  EXPECT_EQ(drafts[0].command, "build/tests/unit");
  EXPECT_EQ(drafts[0].setup, "cmake -S . -B build && cmake --build build --target unit");

  top.Write("tests/CMakeLists.txt", lists + "catch_discover_tests(unit)\r\n");
  EXPECT_TRUE(DraftCatch2(Repository::Open(top.path()).value()).empty());
}

}  // namespace
}  // namespace assay
