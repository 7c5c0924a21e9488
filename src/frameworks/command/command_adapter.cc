#include "frameworks/command/command_adapter.h"

#include "frameworks/command/command_report.h"
#include "frameworks/command/listed_command.h"

namespace assay {
namespace {

// `report: none`: the command is one test, judged by its exit code.
class SingleCommand final : public Adapter {
 public:
  explicit SingleCommand(Shard& shard) : shard_(shard) {}

  void Drive() override {
    shard_.List(
        {.framework = "command", .dispatch = Dispatch::kBatch, .units = {{.id = suite_.name}}});
    if (shard_.NextWork().empty()) return;
    const SystemClock clock;
    const TimePoint start = clock.Now();
    shard_.Begin(0);
    if (shard_.Run({.argv = suite_.command.Argv()}).Clean()) {
      shard_.Observe(0, {.outcome = Outcome::kPassed, .duration = clock.Now() - start});
      shard_.Complete(0);
    }
    shard_.Conclude({});
  }

  [[nodiscard]] std::string Reproduce(Position /*position*/) const override {
    return suite_.command.Text();
  }

 private:
  Shard& shard_;
  const Suite& suite_ = shard_.claim().suite;
};

// Bazel's contract: the command picks its own tests by shard index.
class ShardedCommand final : public Adapter {
 public:
  explicit ShardedCommand(Shard& shard) : shard_(shard) {}

  void Drive() override {
    Listing listing{.framework = "command", .dispatch = Dispatch::kStatic};
    for (int index = 0; index < claim_.shards; ++index) {
      listing.units.push_back({.id = Format("shard {} of {}", index, claim_.shards)});
    }
    shard_.List(listing);
    if (claim_.suite.test_timeout) {
      shard_.Note(
          "testTimeout is not enforced: without `list`, a command does not show its tests start");
    }
    for (const Task& task : shard_.NextWork()) RunShard(task.position);
  }

  [[nodiscard]] std::string Reproduce(Position position) const override {
    return Format(
        "TEST_TOTAL_SHARDS={} TEST_SHARD_INDEX={} TEST_SHARD_STATUS_FILE=/dev/null "
        "XML_OUTPUT_FILE=/dev/stdout {}",
        claim_.shards, position, AsSimpleCommand(claim_.suite.command));
  }

 private:
  void RunShard(Position position) {
    const Path file = shard_.NewFile("report.xml");
    const Path status = shard_.NewFile("shard-status");
    Environment variables = {{"XML_OUTPUT_FILE", file}};
    // Bazel sets both spellings, and GoogleTest reads only its own.
    for (const std::string prefix : {"TEST_", "GTEST_"}) {
      variables[prefix + "TOTAL_SHARDS"] = std::to_string(claim_.shards);
      variables[prefix + "SHARD_INDEX"] = std::to_string(position);
      variables[prefix + "SHARD_STATUS_FILE"] = status;
    }
    const std::optional<ReportWatch> watch = ReportWatch::Begin(shard_, variables);
    if (!watch) return;
    const Termination end =
        shard_.Run({.argv = claim_.suite.command.Argv(), .variables = variables});
    const CommandReport report = TakeReports(shard_, end, file, *watch);
    if (claim_.shards > 1 && !Exists(status) && (end.Clean() || !report.flaw)) {
      shard_.GiveUp(Cause::kEnvironment,
                    "the command did not touch $TEST_SHARD_STATUS_FILE, so it may have run every "
                    "test in every shard; follow Bazel's sharding contract (TEST_TOTAL_SHARDS, "
                    "TEST_SHARD_INDEX), add `list`, or use one shard");
      return;
    }
    NamedCases cases;
    for (const ReportedCase& reported : report.cases) cases.emplace_back(reported.Id(), &reported);
    ObserveCases(shard_, position, cases, report);
    if (!report.flaw && !end.premature) shard_.Complete(position);
    shard_.Conclude({.if_unreported = report.flaw.value_or("")});
  }

  Shard& shard_;
  const Claim& claim_ = shard_.claim();
};

std::unique_ptr<Adapter> Make(Shard& shard) {
  const Suite& suite = shard.claim().suite;
  if (suite.report == ReportKind::kNone) return MakeAdapter<SingleCommand>(shard);
  return suite.list.empty() ? MakeAdapter<ShardedCommand>(shard) : MakeListedCommand(shard);
}

}  // namespace

Framework AnyCommand() {
  return {
      .name = "command",
      .find_in = [](const Command&, const Environment&) { return std::optional<std::size_t>(); },
      .make = Make};
}

}  // namespace assay
