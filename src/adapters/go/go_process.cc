#include "adapters/go/go_process.h"

#include <condition_variable>
#include <csignal>
#include <limits>
#include <thread>

#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

// Ends a process that outlives its -timeout, as the go command would. The program's own alarm does
// not cover init and TestMain.
class GoWatchdog {
 public:
  void Watch(pid_t process, Duration timeout) {
    thread_ = std::jthread([process, timeout](const std::stop_token& stop) {
      constexpr Duration kGrace = 60s;
      std::mutex mutex;
      std::unique_lock lock(mutex);
      std::condition_variable_any stopped;
      for (const auto& [wait, signal] : {std::pair(timeout + kGrace, SIGQUIT), {kGrace, SIGKILL}}) {
        if (stopped.wait_for(lock, stop, wait, [&] { return stop.stop_requested(); })) return;
        kill(process, signal);
      }
    });
  }

 private:
  std::jthread thread_;
};

// Keeps the first report of the race detector.
class GoRaceReport {
 public:
  void OnEvent(std::string_view line) {
    if (text_.empty() ? !line.ends_with("WARNING: DATA RACE") : ended_) return;
    ended_ = line.starts_with("==========");
    AppendClipped(text_, Format("{}\n", line), kMaxTestOutputBytes);
  }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
  bool ended_ = false;
};

Result<> PrepareGoCoverage(const GoPackage& package, const Path& folder, client::ChildSpec& child) {
  const Path counters = folder / "counters";
  ASSAY_TRY(MakeFolder(counters));
  // Under -coverpkg, go has left a list there of the packages that this program does not link.
  std::error_code error;
  copy(package.counters, counters, error);
  if (error) return Fail(ErrorCode::kUnavailable, "cannot copy coverage data: {}", error.message());
  child.environment["GOCOVERDIR"] = counters;
  child.argv.push_back("-test.gocoverdir=" + counters.native());
  if (!package.coverage_profile.empty())
    child.argv.push_back("-test.coverprofile=" + (folder / "profile").native());
  return {};
}

Result<> CollectGoCoverage(const Path& folder, GoProcessRecord& record) {
  record.coverage_profile =
      ReadFile(folder / "profile", std::numeric_limits<std::size_t>::max()).value_or("");
  // The rest is the same for every process.
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder / "counters", ignored)) {
    if (!entry.path().filename().native().starts_with("covcounters.")) RemoveTree(entry.path());
  }
  record.counters = ASSAY_TRY(client::PackFolder(folder / "counters"));
  RemoveTree(folder);
  return {};
}

// These come before the user's, since flags end at the first word that is none.
void AddGoArguments(const GoPackage& package, GoProcessSpec& spec, std::vector<std::string>& argv) {
  argv.emplace_back("-test.v=test2json");
  std::ranges::move(package.Select(spec.tests), std::back_inserter(argv));
  if (spec.fail_fast) argv.emplace_back("-test.failfast");
  if (spec.one_at_a_time) argv.emplace_back("-test.parallel=1");
  if (spec.writes_profiles) std::ranges::copy(package.profile_flags, std::back_inserter(argv));
  std::ranges::copy_if(package.arguments, std::back_inserter(argv), [&](const std::string& word) {
    return !spec.one_at_a_time || !word.starts_with("-test.parallel=");
  });
}

}  // namespace

Result<GoProcessEnding> RunGoProcess(const GoPackage& package, GoProcessSpec spec,
                                     GoTranscript::Listener& listener) {
  client::ChildSpec child = ASSAY_TRY(package.Starting());
  child.merge_errors = true;
  const Path folder = package.counters.empty() ? Path() : package.scratch / RandomHex(8);
  if (!folder.empty()) ASSAY_TRY(PrepareGoCoverage(package, folder, child));
  AddGoArguments(package, spec, child.argv);

  std::vector<GoTranscript::Expected> expected;
  for (const client::Position position : spec.tests)
    expected.push_back({.name = package.tests[position].name, .position = position});
  GoTranscript transcript(listener, expected,
                          {.package = package.name,
                           .rounds = package.rounds,
                           .one_at_a_time = spec.one_at_a_time,
                           .fail_fast = spec.fail_fast,
                           .test_timeout = spec.test_timeout});
  GoProcessEnding ending{.tests = spec.tests};
  GoRaceReport race;
  child.output.on_line = [&](std::string_view line) {
    transcript.OnEvent(line);
    race.OnEvent(line);
    if (!line.starts_with(kGoFrameMark))
      AppendClipped(ending.last_output, Format("{}\n", line), kMaxTestOutputBytes);
  };
  {
    GoWatchdog watchdog;
    if (package.timeout)
      child.on_start = [&](pid_t process) { watchdog.Watch(process, *package.timeout); };
    ending.record.status = ASSAY_TRY(spec.run(std::move(child)));
  }
  ending.transcript = transcript.Finish(ending.record.status);
  ending.last_output = WithoutGoMarks(LastLines(ending.last_output, 100));
  ending.race_report = race.text();

  const GoTranscript::Ending& seen = ending.transcript;
  if (seen.begun.empty() && seen.epilogue.contains(R"(invalid boolean value "test2json")")) {
    return Invalid("Assay needs Go 1.20 or later, and {} was built by an older one", package.name);
  }
  GoProcessRecord& record = ending.record;
  record.finished = seen.passed;
  record.finished.insert(seen.failed.begin(), seen.failed.end());
  record.summed_up = seen.summed_up || (!seen.cut_off && !seen.crashed && record.status.Is(0));
  record.troubled =
      seen.cut_off || seen.crashed_among_several || (!ending.Explained() && !seen.abandoned);
  record.epilogue = seen.epilogue;
  record.unlinked_coverage = package.unlinked_coverage;
  if (!folder.empty()) ASSAY_TRY(CollectGoCoverage(folder, record));
  return ending;
}

}  // namespace assay
