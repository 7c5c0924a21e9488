#include "adapters/go/go_package.h"

#include <algorithm>
#include <map>

#include "adapters/client/child.h"
#include "adapters/client/parent.h"
#include "adapters/client/trace_marks.h"
#include "adapters/go/go_linking.h"
#include "adapters/go/go_listing.h"
#include "adapters/go/go_reuse.h"
#include "base/text.h"
#include "base/words.h"
#include "model/limits.h"

namespace assay {
namespace {

// One argument holds 128 KiB.
constexpr std::size_t kMaxGoPatternBytes = 100U << 10U;

#ifdef __aarch64__
constexpr std::string_view kGoHostArchitecture = "arm64";
#else
constexpr std::string_view kGoHostArchitecture = "amd64";
#endif

bool IsGoProfileFlag(std::string_view name) {
  return IsAmong(name, {"cpuprofile", "memprofile", "blockprofile", "mutexprofile", "trace"});
}

// The arguments as plain go would give them, but with the run's seed. The go stand-in has turned
// go's own timeout off, since that would count the retries too.
std::vector<std::string> UsersArguments(std::span<const std::string> given,
                                        const GoSession& session) {
  std::vector<std::string> arguments(given.begin(), given.end());
  const std::string timeout = session.command.Value("timeout").value_or("10m0s");
  const auto off = std::ranges::find(arguments, "-test.timeout=0s");
  if ((session.intercepted || session.pass == GoPass::kShare) && off != arguments.end()) {
    *off = "-test.timeout=" + timeout;
    std::erase_if(arguments, [&](const std::string& word) {
      return word == "-test.timeout=0s" && timeout != "0s";
    });
  }
  std::ranges::replace(arguments, std::string("-test.shuffle=on"),
                       Format("-test.shuffle={}", session.start.seed));
  return arguments;
}

// Sorts the arguments, and returns the last value of each of Go's flags. Go passes its own on as
// -test.NAME=VALUE, but those after -args come as they were typed.
std::map<std::string, std::string> TakeGoTestFlags(GoPackage& package) {
  const std::vector<std::string>& words = package.all_arguments;
  std::map<std::string, std::string> flags;
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at].starts_with("--test.") ? words[at].substr(1) : words[at];
    if (!word.starts_with("-test.")) {
      package.arguments.push_back(std::move(word));
      continue;
    }
    const std::string name = word.substr(0, word.find('=')).substr(6);
    if (!word.contains('=')) {
      const bool is_switch = IsAmong(
          name, {"v", "short", "failfast", "fullpath", "benchmem", "paniconexit0", "artifacts"});
      word += "=" + (is_switch || at + 1 == words.size() ? "true" : words[++at]);
    }
    flags[name] = word.substr(word.find('=') + 1);
    if (name == "gocoverdir" && package.counters.empty()) {
      package.counters = flags[name];
    } else if (IsGoProfileFlag(name)) {
      package.profile_flags.push_back(std::move(word));
    } else if (name == "bench" || name == "fuzz") {
      if (!IsAmong(flags[name], {"", "^$"})) package.benchmark_flags.push_back(std::move(word));
    } else if (!IsAmong(name, {"run", "skip", "v", "failfast", "coverprofile"})) {
      package.arguments.push_back(std::move(word));
    }
  }
  return flags;
}

Result<> ReadGoFlags(GoPackage& package) {
  std::map<std::string, std::string> flags = TakeGoTestFlags(package);
  package.run = flags["run"];
  package.skip = flags["skip"];
  package.filter = ASSAY_TRY(GoFilter::Parse(package.run, package.skip));
  if (flags["v"] == "true") package.verbosity = GoVerbosity::kVerbose;
  if (flags["v"] == "test2json") package.verbosity = GoVerbosity::kFramed;
  package.rounds = static_cast<int>(ParseInteger(flags["count"]).value_or(1) *
                                    (1 + std::ranges::count(flags["cpu"], ',')));
  package.fails_fast = !IsAmong(flags["failfast"], {"", "false"});
  package.shuffles = !IsAmong(flags["shuffle"], {"", "off"});
  package.timeout = ParseGoDuration(flags["timeout"]);
  if (package.timeout == Duration()) package.timeout.reset();
  package.coverage_profile = flags["coverprofile"];
  // With -list the program runs no test.
  if (!flags["list"].empty()) package.rounds = 0;
  return {};
}

// Where the command named files, the generated source has no import path.
std::string AskGoForImportPath(const Environment& environment) {
  const auto asked =
      client::CaptureChild({.argv = {"go", "list", "-e", "-find", "-f", "{{.ImportPath}}", "."},
                            .program = client::OfParent("exe"),
                            .environment = environment});
  const std::string name(asked && asked->status.Is(0) ? Trim(asked->output) : "");
  return name.empty() ? "command-line-arguments" : name;
}

// Go starts a program from where -o has put it, if that is up to date, and so away from its source.
Result<GoTestMain> AskProgramForTests(const GoPackage& package, const GoDeclarations& declared) {
  client::ChildSpec spec = ASSAY_TRY(package.Starting());
  spec.argv.emplace_back("-test.list=.");
  spec.argv.insert(spec.argv.end(), package.arguments.begin(), package.arguments.end());
  std::vector<std::string> lines;
  spec.output.on_line = [&](std::string_view line) { lines.emplace_back(line); };
  const ExitStatus status = ASSAY_TRY(client::RunChild(spec));
  if (!status.Is(0)) return Invalid("{} {} under -test.list", spec.argv.front(), status.Describe());
  return GoTestMain{.tests = ParseGoListing(lines, declared),
                    .calls_test_main = declared.contains("TestMain")};
}

std::string GoNamePattern(const GoPackage& package, const GoTestSet& tests) {
  std::vector<std::string> names;
  for (const client::Position position : tests) names.push_back(package.tests[position].name);
  return package.filter.Only(names);
}

}  // namespace

Result<client::ChildSpec> GoPackage::Starting() const {
  ASSAY_TRY(LinkGoProgram(launcher.back()));
  return client::ChildSpec{.argv = launcher, .environment = environment};
}

std::vector<std::string> GoPackage::Select(GoTestSet& chosen) const {
  std::set<std::string_view> names;
  for (const client::Position position : chosen) names.insert(tests[position].name);
  std::vector<std::string> others;
  for (client::Position position = 0; position < tests.size(); ++position) {
    if (names.contains(tests[position].name)) {
      chosen.insert(position);
    } else {
      others.push_back(tests[position].name);
    }
  }
  const auto flags = [](const std::string& only, const std::string& without) {
    std::vector<std::string> words;
    if (!only.empty()) words.push_back("-test.run=" + only);
    if (!without.empty()) words.push_back("-test.skip=" + without);
    return words;
  };
  if (others.empty()) return flags(run, skip);
  const std::string only = GoNamePattern(*this, chosen);
  if (only.size() <= kMaxGoPatternBytes || chosen.size() <= 2) return flags(only, skip);
  const std::string without =
      Format("^({})${}{}", Join(others, "|"), skip.empty() ? "" : "|", skip);
  if (without.size() <= kMaxGoPatternBytes) return flags(run, without);
  chosen.erase(std::next(chosen.begin(), std::ssize(chosen) / 3), chosen.end());
  return Select(chosen);
}

Result<GoPackage> ReadGoPackage(std::span<const std::string> argv, Environment environment,
                                const GoSession& session) {
  // The listing is made anew in every run.
  const client::Muted muted(session.start);
  GoPackage package{.launcher = SplitGoWords(session.command.Value("exec").value_or("")),
                    .environment = std::move(environment),
                    .scratch = Path(argv.front()).parent_path(),
                    .all_arguments = UsersArguments(argv.subspan(1), session)};
  if (package.launcher.empty()) package.launcher = DefaultGoLauncher(package.environment);
  package.launcher.push_back(argv.front());
  ASSAY_TRY(ReadGoFlags(package));
  if (session.start.reuse) package.unlinked_coverage = DigestUnlinkedGoCoverage(package.counters);

  const GoDeclarations declared = FindGoDeclarations(".");
  const auto source = ReadFile(package.scratch / "_testmain.go", kMaxListingBytes);
  if (!source) package.scratch = session.folder / RandomHex(8);
  const GoTestMain generated =
      source ? ParseGoTestMain(*source) : ASSAY_TRY(AskProgramForTests(package, declared));
  package.name = generated.import_path.empty() ? AskGoForImportPath(package.environment)
                                               : generated.import_path;
  package.has_test_main = generated.calls_test_main;
  std::map<std::string_view, std::size_t> seen;
  for (const std::string& name : generated.tests) {
    if (package.rounds == 0 || !package.filter.Selects(name)) continue;
    GoTest& test = package.tests.emplace_back(GoTest{.name = name});
    if (const auto files = declared.find(name); files != declared.end())
      test.file = files->second[seen[name]++ % files->second.size()];
  }
  return package;
}

std::vector<std::string> DefaultGoLauncher(const Environment& environment) {
  const auto setting = [&](const std::string& name, std::string_view host) {
    const auto found = environment.find(name);
    return found == environment.end() || found->second.empty() ? std::string(host) : found->second;
  };
  const std::string target =
      Format("{}_{}", setting("GOOS", "linux"), setting("GOARCH", kGoHostArchitecture));
  if (target == Format("linux_{}", kGoHostArchitecture)) return {};
  const auto program = FindProgram(Format("go_{}_exec", target), environment, ".");
  if (!program) return {};
  return {program->native()};
}

}  // namespace assay
