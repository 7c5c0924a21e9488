#include "runner/cache_files.h"

#include "base/testing.h"

namespace assay {
namespace {

Result<CacheFiles> Survey(const TemporaryFolder& top,
                          const Cache& cache = {.paths = {"deps", "~/.cache/tool"},
                                                .key_files = {"**/*.lock"}}) {
  return CacheFiles::Survey(cache, top.path() / "code", top.path() / "home");
}

TEST(CacheFiles, TheKeyFollowsTheKeyFilesAndThePathsAlone) {
  const TemporaryFolder one;
  const TemporaryFolder two;
  one.Write("code/a.lock", "1");
  two.Write("code/a.lock", "1");
  two.Write("code/main.c");
  std::set<std::string> keys = {Survey(one)->key(), Survey(two)->key()};
  EXPECT_EQ(keys.size(), 1U);

  keys.insert(Survey(one, {.paths = {"deps"}, .key_files = {"**/*.lock"}})->key());
  one.Write("code/a.lock", "2");
  keys.insert(Survey(one)->key());
  one.Write("code/sub/b.lock");
  keys.insert(Survey(one)->key());
  EXPECT_EQ(keys.size(), 4U);
}

TEST(CacheFiles, AKeyThatCouldNeverChangeIsRefused) {
  EXPECT_EQ(ErrorOf(Survey(TemporaryFolder())), "no file matches **/*.lock");
}

TEST(CacheFiles, RestoresWhatWasBuiltAndNeverTouchesTheSource) {
  const TemporaryFolder first;
  first.Write("code/a.lock");
  first.Write("code/deps/dropped-later", "source");
  const CacheFiles saved = Survey(first).value();
  const Path archive = first.path() / "archive";
  EXPECT_FALSE(saved.Pack({}, archive).value());
  for (const char* name : {"code/deps/lib", "code/deps/added-later", "home/.cache/tool/x"}) {
    first.Write(name, "built");
  }
  ASSERT_TRUE(saved.Pack({}, archive).value());

  const TemporaryFolder second;
  second.Write("code/a.lock");
  second.Write("code/deps/added-later", "source");
  ASSERT_TRUE(Survey(second)->Restore(archive, second.path() / "staging"));
  EXPECT_EQ(second.Read("code/deps/lib"), "built");
  EXPECT_EQ(second.Read("home/.cache/tool/x"), "built");
  EXPECT_EQ(second.Read("code/deps/added-later"), "source");
  EXPECT_FALSE(Exists(second.path() / "code/deps/dropped-later"));
}

TEST(CacheFiles, OneThatHoldsASecretIsNotPacked) {
  const TemporaryFolder top;
  top.Write("code/a.lock");
  const CacheFiles files = Survey(top).value();
  top.Write("code/deps/.npmrc", "token=hunter2");
  const SecretMask mask(std::vector<std::string>{"hunter2"});
  EXPECT_TRUE(ErrorOf(files.Pack(mask, top.path() / "archive")).contains(".npmrc holds a secret"));
}

}  // namespace
}  // namespace assay
