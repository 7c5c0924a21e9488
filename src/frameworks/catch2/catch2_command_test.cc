#include "frameworks/catch2/catch2_command.h"

#include "base/testing.h"
#include "base/text.h"

namespace assay {
namespace {

TEST(Catch2Command, TakesOutWhatCatch2WouldNotTakeTwice) {
  const Catch2Command read = ReadCatch2Command(
      {.shell = "cd 'my build' && ./t '[a],[b]' -r junit --out=x.xml -x 3 -c \"a, b\" $MORE 2>log"},
      3);
  EXPECT_EQ(read.listing.shell, "cd 'my build' && ./t '[a],[b]' -c \"a, b\" $MORE 2>log");
  EXPECT_EQ(read.running.shell, "cd 'my build' && ./t -c \"a, b\" $MORE 2>log");
  EXPECT_EQ(read.abort_after, 3);
}

TEST(Catch2Command, LeavesAWrapperAlone) {
  const Command wrapper{.words = {"bash", "-x", "run.sh"}};
  EXPECT_EQ(ReadCatch2Command(wrapper, std::nullopt).running, wrapper);
}

TEST(Catch2Command, AQuotedSpecIsOneWordWhateverItHolds) {
  constexpr std::string_view kLetters = "a ,'\"\\;&|()<>`\n[]*";
  Dice dice(1);
  for (int round = 0; round < 500; ++round) {
    const std::string spec = "x" + dice.Letters(kLetters, dice.Below(12));
    const std::string line = "./t -s " + ShellQuote(spec) + " --rng-seed 4";
    const Catch2Command read = ReadCatch2Command({.shell = line + " --order rand"}, 0);
    EXPECT_EQ(read.listing.shell, line);
    EXPECT_EQ(read.running.shell, "./t -s --rng-seed 4") << line;
    EXPECT_EQ(read.order, "rand");
  }
}

}  // namespace
}  // namespace assay
