#include "adapters/cargo/test_program.h"

#include <re2/re2.h>

#include <algorithm>

#include "adapters/native/raw_profiles.h"
#include "adapters/native_program.h"
#include "base/text.h"
#include "base/words.h"

namespace assay::cargo {
namespace {

// Texts of the harness's own help, which tell what a program can do without running it.
constexpr std::string_view kLibtestOption = "exclude-should-panic";
constexpr std::string_view kFailFastHelp = "Don't start new tests after the first failure";

void Append(std::vector<std::string>& words, std::span<const std::string> more) {
  words.insert(words.end(), more.begin(), more.end());
}

}  // namespace

std::vector<std::string> ListedNames(std::string_view listing) {
  std::vector<std::string> names;
  for (const std::string_view line : Split(listing, '\n')) {
    const std::size_t colon = line.rfind(": ");
    if (colon != std::string_view::npos &&
        IsAmong(line.substr(colon + 2), {"test", "bench", "benchmark"})) {
      names.emplace_back(line.substr(0, colon));
    }
  }
  return names;
}

Result<TestProgram> TestProgram::From(Launch launch, const CargoSettings& settings,
                                      const client::Start& start) {
  TestProgram program;
  program.launch_ = std::move(launch);
  const auto& [target, folder, argv, environment, heading] = program.launch_;
  program.package_ = ValueOf(environment, "CARGO_PKG_NAME");
  program.suite_folder_ = start.folder;
  program.seed_ = start.seed;
  const Path file = folder / argv.front();
  if (start.SendsNatives()) program.profile_pattern_ = ProfilePattern(file, folder, environment);
  if (target.empty()) {
    // The hook's argument names the target.
    const auto argument = std::ranges::find_if(argv, [](const std::string& word) {
      return IsAmong(word, {"--test-runtool-arg", "--runtool-arg"});
    });
    std::vector<std::string> runner;
    if (argv.end() - argument > 1) runner = ASSAY_TRY(settings.Runner(*(argument + 1)));
    program.harness_ = Harness::kRustdoc;
    program.words_ = {settings.Rustdoc(environment)};
    program.ReadRustdocArguments(runner);
    return program;
  }
  program.name_ = program.target_.emplace(file, folder, program.package_, start.folder).name();
  program.words_ = ASSAY_TRY(settings.Runner(target));
  if (IsProgramHolding(file, {kLibtestOption})) {
    program.words_.push_back(argv.front());
    program.options_ = LibtestOptions::Parse(std::span(argv).subspan(1));
  } else {
    program.harness_ = Harness::kCustom;
    Append(program.words_, argv);
  }
  return program;
}

// Puts the user's runner in the hook's place. With any runner, rustdoc would run all merged doc
// tests in one process.
void TestProgram::ReadRustdocArguments(const std::vector<std::string>& runner) {
  const std::vector<std::string>& argv = launch_.argv;
  std::vector<std::string> for_harness;
  for (std::size_t at = 1; at < argv.size(); ++at) {
    const std::string& word = argv[at];
    const std::string next = at + 1 < argv.size() ? argv[at + 1] : "";
    if (word == "--test" && name_.empty())
      name_ = NameRustSource(launch_.folder / next, launch_.folder, package_, suite_folder_);
    if (!IsAmong(word, {"--test-args", "--test-runtool", "--test-runtool-arg", "--runtool",
                        "--runtool-arg"})) {
      words_.push_back(word);
      continue;
    }
    ++at;
    if (word == "--test-args") {
      for (const std::string_view part : Split(next, ' ')) {
        if (!part.empty()) for_harness.emplace_back(part);
      }
    } else if (word.ends_with("runtool")) {
      for (const std::string& part : runner)
        words_.insert(words_.end(), {&part == runner.data() ? word : word + "-arg", part});
    }
  }
  options_ = LibtestOptions::Parse(for_harness);
}

std::string TestProgram::Threads() const {
  return options_.threads.empty() ? ValueOf(launch_.environment, "RUST_TEST_THREADS")
                                  : options_.threads;
}

bool TestProgram::CanFailFast() const {
  return harness_ == Harness::kLibtest && std::ranges::count(options_.others, "--fail-fast") == 0 &&
         IsProgramHolding(launch_.folder / launch_.argv.front(), {kFailFastHelp});
}

client::ChildSpec TestProgram::With(std::span<const std::string> for_harness) const {
  client::ChildSpec spec{
      .argv = words_, .environment = launch_.environment, .folder = launch_.folder};
  if (harness_ == Harness::kCustom) return spec;
  // The harness takes its unstable options if the variable is set at all. To the compiler, an empty
  // one allows nothing.
  spec.environment.try_emplace("RUSTC_BOOTSTRAP", "");
  std::vector<std::string> words = {"-Zunstable-options"};
  Append(words, options_.others);
  Append(words, for_harness);
  for (std::string& word : words) {
    if (harness_ == Harness::kRustdoc) spec.argv.emplace_back("--test-args");
    spec.argv.push_back(std::move(word));
  }
  return spec;
}

Result<std::vector<std::string>> TestProgram::List(bool filtered, const Path& scratch) const {
  std::vector<std::string> words = {"--list", "--format=terse"};
  if (filtered) Append(words, options_.FilterWords());
  client::ChildSpec spec = With(words);
  if (!filtered && harness_ == Harness::kLibtest) std::erase(spec.argv, "--ignored");
  spec.environment[kLlvmProfileVariable] = scratch / "listing.profraw";
  const ProcessOutput listing = ASSAY_TRY(client::CaptureChild(spec));
  if (listing.status.Is(0)) return ListedNames(listing.output);
  return Invalid("{} {} when asked for its tests: {}", name_, listing.status.Describe(),
                 Trim(LastLines(listing.errors, 10)));
}

client::ChildSpec TestProgram::Running(const LibtestOptions& chosen,
                                       std::vector<std::string> more) const {
  Append(more, chosen.FilterWords());
  more.insert(more.end(), {"--format=json", "--report-time"});
  if (!chosen.threads.empty()) more.push_back("--test-threads=" + chosen.threads);
  const auto is_on = [&](const char* name) {
    return !IsAmong(ValueOf(launch_.environment, name), {"", "0"});
  };
  const bool has_seed = is_on("RUST_TEST_SHUFFLE_SEED") ||
                        std::ranges::any_of(options_.others, [](const std::string& word) {
                          return word.starts_with("--shuffle-seed");
                        });
  if ((options_.shuffles || is_on("RUST_TEST_SHUFFLE")) && !has_seed)
    more.push_back(Format("--shuffle-seed={}", seed_));
  return With(more);
}

client::Unit TestProgram::UnitFor(const std::string& test) const {
  // Doc tests have no file here, or they would have to share a worker with that file's unit tests.
  if (!target_) return {.id = name_ + " - doc tests", .select = Selecting(options_)};
  if (harness_ == Harness::kCustom) return {.id = name_, .file = name_, .select = Selecting({})};
  client::Unit unit = target_->UnitFor(test);
  unit.select = Selecting({.filters = {test}, .exact = true});
  return unit;
}

std::string TestProgram::DocTestId(const std::string& test) const {
  const std::size_t dash = std::min(test.find(" - "), test.size());
  const Path& folder = launch_.folder;
  return NameRustSource(folder / test.substr(0, dash), folder, package_, suite_folder_) +
         test.substr(dash);
}

// Cargo does not tell a program which target it is, so its path must.
std::vector<std::string> TestProgram::TargetWords() const {
  if (harness_ == Harness::kRustdoc) return {"--doc"};
  if (name_.ends_with("/lib.rs")) return {"--lib"};
  static const RE2 kNamedByPath(R"((?:^|/)(test|bench|example|bin)e?s?/([^/]+?)(?:/main)?\.rs$)");
  std::string kind = "bin";
  std::string name = package_;
  if (!name_.ends_with("src/main.rs") && !RE2::PartialMatch(name_, kNamedByPath, &kind, &name))
    return {"--tests"};
  // Cargo.toml may give the target another name.
  std::string crate = name;
  std::ranges::replace(crate, '-', '_');
  if (!Path(launch_.argv.front()).filename().native().starts_with(crate + "-")) return {"--tests"};
  return {"--" + kind, name};
}

std::vector<std::string> TestProgram::Selecting(const LibtestOptions& chosen) const {
  std::vector<std::string> words = {"-p", package_};
  Append(words, TargetWords());
  words.emplace_back("--");
  if (harness_ == Harness::kCustom) Append(words, std::span(launch_.argv).subspan(1));
  Append(words, options_.others);
  Append(words, chosen.FilterWords());
  return words;
}

}  // namespace assay::cargo
