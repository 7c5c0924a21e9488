#include "frameworks/maven/maven_adapter.h"

#include <algorithm>
#include <filesystem>
#include <functional>

#include "base/glob.h"
#include "base/text.h"
#include "formats/json.h"
#include "formats/reports/report_reader.h"
#include "frameworks/maven/maven_build.h"
#include "frameworks/maven/maven_listing.h"
#include "frameworks/maven/maven_onboarding.h"
#include "frameworks/maven/maven_plugin.h"
#include "frameworks/maven/maven_transcript.h"

namespace assay {
namespace {

std::optional<std::size_t> FindMaven(const Command& command, const Environment& /*environment*/) {
  return FindWord(command, {"mvn", "mvnw"});
}

// The folder of one start, as the plugin's Link expects it.
Result<> LayOutLaunch(const Path& folder, std::string_view wanted, bool fail_fast) {
  ASSAY_TRY(MakeFolder(folder));
  ASSAY_TRY(WriteFile(folder / "wanted", wanted));
  if (fail_fast) ASSAY_TRY(WriteFile(folder / "fail-fast", ""));
  return MakeNamedPipe(folder / "events");
}

// Maven starts once in each folder to build and list, and once for each batch.
class MavenAdapter final : public Adapter {
 public:
  explicit MavenAdapter(Shard& shard) : shard_(shard) {}

  void Drive() override {
    if (std::ranges::count(command_.RoughWords(), "deploy") > 0) {
      shard_.GiveUp(Cause::kEnvironment,
                    "each shard would run `deploy`, before the tests are judged; use `verify` "
                    "here, and deploy in a later step");
      return;
    }
    if (!List()) return;
    shard_.List(found_.listing());
    for (auto tasks = shard_.NextWork(); !tasks.empty(); tasks = shard_.NextWork()) RunBatch(tasks);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    return Format("{} {}", command_.Text(), found_.OptionsFor(position));
  }

 private:
  using EventHandler = std::function<void(const boost::json::value& event)>;

  bool List() {
    std::error_code ignored;
    root_ = std::filesystem::current_path(ignored);
    const Result<SharedBuild> build = SharedBuild::Enter(root_, shard_.claim());
    if (!build) {
      shard_.GiveUp(Cause::kEnvironment, build.error().message);
      return false;
    }
    plugin_ = MavenPlugin(build->folder());
    const std::optional<std::string> known = build->Recall();
    if (!known) return plugin_.Compile(shard_) && Build(*build);
    for (const std::string_view line : Split(*known, '\n')) {
      if (!line.empty()) Read(line, [&](const boost::json::value& event) { found_.Hear(event); });
    }
    return true;
  }

  bool Build(const SharedBuild& build) {
    std::string lines;
    std::optional<SuiteError> error;
    const auto hear = [&](const boost::json::value& event) {
      found_.Hear(event);
      lines += JsonText(event) + "\n";
      if (TextAt(event, "event") == "error")
        error = {.message = TextAt(event, "message"), .output = TextAt(event, "output")};
      if (TextAt(event, "event") == "broke" && !error)
        error = {.message = Format("the goal {} failed", TextAt(event, "goal"))};
    };
    const Termination end = Start(shard_.NewFile("maven"), "", hear, [&](std::string_view line) {
      if (line.contains("Failed to execute goal")) error = {.message = Printable(line)};
    });

    if (const auto& pom = found_.out_of_reach()) {
      shard_.GiveUp(Cause::kEnvironment,
                    Format("the tests of {} cannot be listed: that needs JUnit 5.7 and Surefire "
                           "3.0, or later. Otherwise use `framework: command` with `reports`",
                           *pom));
    } else if (end.Clean() && error) {
      shard_.GiveUp(Cause::kTest, Format("{}\n{}", error->message, error->output));
    } else if (end.Clean() && lines.empty()) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command ran no goal of Maven's; it must end with `mvn test` or the like, "
                    "or pass its arguments on to it");
    }
    if (!shard_.Conclude({.failure_code = 0})) return false;
    const Result<> kept = build.Remember(lines);
    if (!kept) shard_.GiveUp(Cause::kEnvironment, kept.error().message);
    return kept.has_value();
  }

  void RunBatch(const std::vector<Task>& tasks) {
    std::string wanted;
    for (const Task& task : tasks) wanted += found_.KeyOf(task.position) + "\n";
    MavenTranscript transcript(shard_, found_);
    const Path folder = shard_.NewFile("maven");
    const Termination end =
        Start(folder, wanted, [&](const boost::json::value& event) { transcript.Hear(event); });
    // A report that a crash cut short has nothing to add.
    for (const std::string& report :
         ExpandGlob(folder, "*/TEST-*.xml").value_or(std::vector<std::string>())) {
      static_cast<void>(ReadReport(folder / report, report, [&](const ReportedCase& reported) {
        transcript.Reconcile(reported);
      }));
    }
    RemoveTree(folder);
    transcript.Finish(end);
  }

  // With nothing wanted, it lists.
  Termination Start(const Path& folder, std::string_view wanted, const EventHandler& hear,
                    const LineHandler& on_output = {}) {
    if (const Result<> ready = LayOutLaunch(folder, wanted, shard_.fail_fast()); !ready) {
      shard_.GiveUp(Cause::kPlatform, ready.error().message);
      return {.cut_short = true};
    }
    return shard_.Run(
        {.argv = command_.Argv({"-Dmaven.ext.class.path=" + plugin_.MavenClassPath()}),
         .variables = {{"ASSAY_MAVEN_LAUNCH", folder.native()},
                       {"ASSAY_MAVEN_ROOT", root_.native()},
                       {"ASSAY_MAVEN_TEST_PATH", plugin_.TestClassPath()}},
         .on_output = on_output,
         .on_data = [&](std::string_view line) { Read(line, hear); },
         .channel = folder / "events"});
  }

  void Read(std::string_view line, const EventHandler& hear) {
    if (const auto event = ParseJson(line)) {
      hear(*event);
    } else {
      shard_.GiveUp(Cause::kPlatform, "cannot read what Maven sent: " + event.error().message);
    }
  }

  Shard& shard_;
  const Command& command_ = shard_.claim().suite.command;
  Path root_;
  MavenPlugin plugin_{Path()};
  MavenListing found_;
};

}  // namespace

Framework Maven() {
  return {.name = "maven",
          .find_in = FindMaven,
          .make = MakeAdapter<MavenAdapter>,
          .draft = DraftMaven,
          .find_retries = FindMavenRetries};
}

}  // namespace assay
