#include "frameworks/gtest/gtest_adapter.h"

#include <algorithm>

#include "base/text.h"
#include "formats/reports/report_reader.h"
#include "frameworks/cmake_project.h"
#include "frameworks/gtest/gtest_filter.h"
#include "frameworks/gtest/gtest_transcript.h"
#include "frameworks/native_program.h"

namespace assay {
namespace {

constexpr int kTestsFailed = 1;

bool IsDisabled(std::string_view name) {
  return name.starts_with("DISABLED_") || name.contains("/DISABLED_");
}

std::optional<std::size_t> FindIn(const Command& command, const Environment& environment) {
  const std::vector<std::string> words =
      command.shell.empty() ? command.words : command.RoughWords();
  const std::vector<std::size_t> programs = FindProgramsHolding(
      words, environment, {"This program contains tests written using", "libgtest.so"});
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index].starts_with("--gtest_") || std::ranges::count(programs, index) > 0)
      return index;
  }
  return std::nullopt;
}

// Counts the tests in what --gtest_list_tests prints. The XML listing has better names, but a
// second program would overwrite the first one's.
struct PrintedListing {
  void Hear(std::string_view line) {
    if (line.starts_with("  ")) {
      tests += in_suite ? 1 : 0;
      return;
    }
    const std::string_view heading = line.substr(0, line.find("  # "));
    in_suite = heading.ends_with('.') && !heading.contains(' ');
  }

  std::int64_t tests = 0;
  bool in_suite = false;
};

class GtestAdapter final : public Adapter {
 public:
  explicit GtestAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (!List()) return;
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    const std::array<Task, 1> only = {{{.position = position}}};
    return Format("{} {}", command_.Text(),
                  ShellQuote("--gtest_filter=" + GtestFilter(listing_.units, only)));
  }

 private:
  [[nodiscard]] bool IsOn(std::string_view flag, const char* variable) const {
    const auto set = shard_.environment().find(variable);
    return HasOption(command_, flag) || (set != shard_.environment().end() && set->second != "0");
  }

  bool List() {
    const Path report = shard_.NewFile("listing.xml");
    PrintedListing printed;
    shard_.Run(
        {.argv = command_.Argv({"--gtest_list_tests", "--gtest_output=xml:" + report.native()}),
         .on_data = [&](std::string_view line) { printed.Hear(line); }});
    if (!shard_.Conclude({.failure_code = kTestsFailed})) return false;

    const bool runs_disabled =
        IsOn("--gtest_also_run_disabled_tests", "GTEST_ALSO_RUN_DISABLED_TESTS");
    std::int64_t disabled = 0;
    std::map<std::string, int> copies;
    const auto read = ReadReport(report, report.filename(), [&](ReportedCase listed) {
      --printed.tests;
      if (!runs_disabled && (IsDisabled(listed.suite) || IsDisabled(listed.name))) {
        ++disabled;
        return;
      }
      listing_.units.push_back(
          {.id = Format("{}.{}", listed.suite, listed.name), .file = std::move(listed.file)});
      ++copies[listing_.units.back().id];
    });
    if (!read) {
      shard_.GiveUp(
          Cause::kEnvironment,
          "the command did not list its tests; it must end with a GoogleTest program "
          "(1.11 or later), or pass its arguments on to one, and have no unknown --gtest_ flag");
      return false;
    }
    if (printed.tests > 0) {
      shard_.GiveUp(
          Cause::kEnvironment,
          "the command runs more than one GoogleTest program; make each a suite, or use CTest");
      return false;
    }
    // A filter cannot tell tests of one name apart.
    for (Unit& unit : listing_.units) {
      if (copies[unit.id] > 1) unit.bonds = {unit.id};
    }
    if (disabled > 0)
      shard_.Note(Format("GoogleTest leaves out {}", Plural(disabled, "disabled test")));
    listing_.stop_after_failures = IsOn("--gtest_fail_fast", "GTEST_FAIL_FAST") ? 1 : 0;
    shard_.List(listing_);
    return true;
  }

  // The filter runs all tests of a name, so all of them must be expected, in order.
  [[nodiscard]] std::vector<Task> WithNamesakes(std::vector<Task> tasks) const {
    std::set<std::string_view> shared;
    for (const Task& task : tasks) {
      if (!listing_.units[task.position].bonds.empty())
        shared.insert(listing_.units[task.position].id);
    }
    if (shared.empty()) return tasks;
    std::erase_if(
        tasks, [&](const Task& task) { return shared.contains(listing_.units[task.position].id); });
    for (Position position = 0; position < listing_.units.size(); ++position) {
      if (shared.contains(listing_.units[position].id)) tasks.push_back({.position = position});
    }
    return tasks;
  }

  void RunBatch(const std::vector<Task>& tasks) {
    // In a file, because one argument holds only 128 KiB.
    const Path flags = shard_.NewFile("flags");
    const Path report = shard_.NewFile("report.xml");
    const Result<> written =
        WriteFile(flags, Format("--gtest_filter={}\n", GtestFilter(listing_.units, tasks)));
    if (!written) {
      shard_.GiveUp(Cause::kPlatform, written.error().message);
      return;
    }
    GtestTranscript transcript(shard_, listing_.units, WithNamesakes(tasks));
    const Termination end = shard_.Run(
        {.argv = command_.Argv({"--gtest_flagfile=" + flags.native(),
                                "--gtest_output=xml:" + report.native(), "--gtest_color=no",
                                "--gtest_brief=0", "--gtest_print_time=1",
                                Format("--gtest_fail_fast={:d}", shard_.fail_fast())}),
         .on_output = [&](std::string_view line) { transcript.Hear(line); }});
    // A crash after a test's result is in its suite's tear-down, which a retry need not meet again.
    transcript.Settle();
    // After a crash there is no report, and the exit speaks for itself.
    if (!end.cut_short) {
      static_cast<void>(ReadReport(report, report.filename(), [&](ReportedCase reported) {
        transcript.Reconcile(std::move(reported));
      }));
    }
    shard_.Conclude({.failure_code = kTestsFailed});
  }

  Shard& shard_;
  const Command& command_ = shard_.claim().suite.command;
  Listing listing_{.framework = "gtest", .dispatch = Dispatch::kBatch};
};

}  // namespace

Framework Gtest() {
  return {.name = "gtest",
          .find_in = FindIn,
          .make = MakeAdapter<GtestAdapter>,
          .draft = [](const Repository& repository) {
            return DraftCmakePrograms(repository, "gtest");
          }};
}

}  // namespace assay
