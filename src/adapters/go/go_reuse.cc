#include "adapters/go/go_reuse.h"

#include <re2/re2.h>

#include "adapters/client/trace_marks.h"
#include "adapters/go/go_hook.h"
#include "adapters/go/go_linking.h"
#include "base/crypto.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

// Returns a glob for a folder, by the name under which the kernel knows it.
std::string GlobOfGoFolder(const Path& folder) {
  std::error_code ignored;
  std::string glob = weakly_canonical(folder, ignored);
  RE2::GlobalReplace(&glob, R"([][*?\\])", R"(\\\0)");
  return glob;
}

// The program's arguments, without the temporary paths that go gives it for coverage.
std::string LastingGoArguments(const GoPackage& package) {
  std::vector<std::string> words(package.launcher.begin(), package.launcher.end() - 1);
  for (const std::string& word : package.all_arguments) {
    const bool is_temporary =
        word.starts_with("-test.gocoverdir=") || word.starts_with("-test.coverprofile=");
    words.push_back(is_temporary ? word.substr(0, word.find('=')) : word);
  }
  return ShellJoin(words);
}

}  // namespace

client::StartRequest GoStartRequest(const Environment& environment) {
  const auto folder = [&](const std::string& name, const Path& otherwise) {
    const Path value = GoSetting(environment, name);
    return value.empty() ? otherwise : value;
  };
  client::StartRequest request{.framework = "go", .early_natives = true};
  if (!environment.contains(client::kTraceVariable)) return request;
  const Path home = folder("HOME", "/");
  const std::string work = GlobOfGoFolder(folder("GOTMPDIR", folder("TMPDIR", "/tmp"))) +
                           "/go-build[0-9][0-9][0-9][0-9]*";
  request.caches = {work, work + "/**"};
  // A test may run go in turn. That reads every source, whatever it then finds in its cache.
  const std::string cache =
      GlobOfGoFolder(folder("GOCACHE", folder("XDG_CACHE_HOME", home / ".cache") / "go-build"));
  const Path telemetry = folder("XDG_CONFIG_HOME", home / ".config") / "go/telemetry";
  request.caches.insert(request.caches.end(), {cache + "/[0-9a-f][0-9a-f]/**", cache + "/trim.txt",
                                               GlobOfGoFolder(telemetry) + "/**"});
  return request;
}

client::ReuseTerms GoReuseTerms(const GoPackage& package, const GoSession& session) {
  std::error_code ignored;
  client::ReuseTerms terms{.whole = true,
                           .standalone = true,
                           .facts = {{"the test program's arguments", LastingGoArguments(package)},
                                     {"the package's folder", canonical(Path("."), ignored)}}};
  if (std::string digest = GoProgramDigest(package.launcher.back()); !digest.empty()) {
    terms.facts[kGoProgramFact] = std::move(digest);
  } else {
    terms.programs[kGoProgramFact] = package.launcher.back();
  }
  // Otherwise the program can bring its stored coverage up to date, by running no test. That would
  // count its set-up a second time.
  const std::string mode =
      session.command.Value("covermode").value_or(session.command.IsOn("race") ? "atomic" : "set");
  if (mode != "set" || package.has_test_main)
    terms.facts["the code that -coverpkg names"] = package.unlinked_coverage;
  // It does not matter which other packages the command names.
  terms.facts["the command line"] = ShellJoin(session.command.Narrowed(package.name, "", 0));
  // With no stand-in above go, the main process is the first package's, and has its temporary
  // paths.
  if (!session.intercepted) {
    terms.facts["the command's folder"] = "";
    if (!package.counters.empty()) terms.facts["the suite's variable GOCOVERDIR"] = "";
  }
  if (!package.profile_flags.empty()) terms.never = "the command asks for a profile";
  if (ParseInteger(session.command.Value("count").value_or("1")) > 1)
    terms.never = "the command repeats its tests";
  return terms;
}

std::string DigestUnlinkedGoCoverage(const Path& counters) {
  if (counters.empty()) return "";
  const auto listed =
      ParseJson(ReadFile(counters / "metafiles.txt", kMaxListingBytes).value_or(""));
  if (!listed) return "";
  Sha256 digest;
  digest.Add(JsonText(ValueAt(*listed, "ImportPaths")));
  for (const boost::json::value& file : ItemsAt(*listed, "MetaFileFragments")) {
    if (file.is_string()) digest.Add(Sha256::OfFile(file.get_string().c_str()).value_or(""));
  }
  return digest.Finish();
}

}  // namespace assay
