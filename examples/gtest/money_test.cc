#include <gtest/gtest.h>

namespace {

int WithTax(int cents, int percent) { return ((cents * (100 + percent)) + 50) / 100; }

TEST(WithTax, AddsThePercentage) { EXPECT_EQ(WithTax(1000, 20), 1200); }

TEST(WithTax, RoundsToTheNearestCent) { EXPECT_EQ(WithTax(99, 5), 104); }

}  // namespace
