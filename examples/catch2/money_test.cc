#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

namespace {

int WithTax(int cents, int percent) { return ((cents * (100 + percent)) + 50) / 100; }

}  // namespace

TEST_CASE("tax adds the percentage") { CHECK(WithTax(1000, 20) == 1200); }

TEST_CASE("tax rounds to the nearest cent") {
  SECTION("up") { CHECK(WithTax(99, 5) == 104); }
  SECTION("down") { CHECK(WithTax(9, 5) == 9); }
}
