#include "model/quantity.h"

#include "base/testing.h"

namespace assay {
namespace {

using testing::HasSubstr;

TEST(ParseDuration, ReadsEachSpelling) {
  EXPECT_EQ(ParseDuration("90s").value(), 90s);
  EXPECT_EQ(ParseDuration("1h30m").value(), 5400s);
  EXPECT_EQ(ParseDuration("1.5 S").value(), 1500ms);
  EXPECT_EQ(ParseDuration("14d").value(), 14 * 86400s);
}

TEST(ParseDuration, RefusesWhatItWouldHaveToGuess) {
  EXPECT_THAT(ErrorOf(ParseDuration("30")), HasSubstr("did you mean 30s?"));
  for (const char* text : {"", "0s", "-5s", "5 minutes", "1,5s", "1e99d", "s"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

TEST(ParseMemoryBytes, ReadsKubernetesAmounts) {
  EXPECT_EQ(ParseMemoryBytes("1.5Gi").value(), 3LL << 29U);
  EXPECT_EQ(ParseMemoryBytes("500M").value(), 500'000'000);
}

TEST(ParseMemoryBytes, OffersTheLikelyUnit) {
  EXPECT_THAT(ErrorOf(ParseMemoryBytes("4GB")), HasSubstr("did you mean 4Gi?"));
  EXPECT_THAT(ErrorOf(ParseMemoryBytes("4 gb")), HasSubstr("did you mean 4Gi?"));
  EXPECT_THAT(ErrorOf(ParseMemoryBytes("512m")), HasSubstr("did you mean 512Mi?"));
  EXPECT_THAT(ErrorOf(ParseMemoryBytes("512")), HasSubstr("did you mean 512Mi?"));
}

TEST(ParseMilliCpu, ReadsCoresAndThousandths) {
  EXPECT_EQ(ParseMilliCpu("0.5").value(), 500);
  EXPECT_EQ(ParseMilliCpu("250m").value(), 250);
  for (const char* text : {"0", "two", "1,5", "2Gi"}) EXPECT_FALSE(ParseMilliCpu(text)) << text;
}

}  // namespace
}  // namespace assay
