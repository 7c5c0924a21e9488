#include "adapters/command/sharded_command.h"

#include "adapters/command/command_report.h"
#include "base/text.h"

namespace assay {

Listing FixedShards(const Claim& claim) {
  Listing listing{.framework = "command", .dispatch = Dispatch::kStatic};
  for (int index = 0; index < claim.shards; ++index)
    listing.units.push_back({.id = Format("shard {} of {}", index, claim.shards)});
  return listing;
}

void ShardedCommand::Drive() {
  if (!TakeOwnShard()) return;
  const std::optional<ReportWatch> watch = ReportWatch::Begin(shard_, variables());
  if (!watch) return;
  ReadReport(shard_.Run({.argv = claim_.suite.command.Argv(), .variables = variables()}), *watch);
}

std::string ShardedCommand::Reproduce(Position position) const {
  return Format(
      "TEST_TOTAL_SHARDS={} TEST_SHARD_INDEX={} TEST_SHARD_STATUS_FILE=/dev/null "
      "XML_OUTPUT_FILE=/dev/stdout {}",
      claim_.shards, position, AsSimpleCommand(claim_.suite.command));
}

Environment ShardedCommand::variables() const {
  Environment variables = {{kReportVariable, report_}};
  // Bazel sets both spellings, and GoogleTest reads only its own.
  for (const std::string prefix : {"TEST_", "GTEST_"}) {
    variables[prefix + "TOTAL_SHARDS"] = std::to_string(claim_.shards);
    variables[prefix + "SHARD_INDEX"] = std::to_string(claim_.shard);
    variables[prefix + "SHARD_STATUS_FILE"] = status_;
  }
  return variables;
}

bool ShardedCommand::TakeOwnShard() {
  if (has_shard_) return *has_shard_;
  shard_.List(FixedShards(claim_));
  if (claim_.suite.test_timeout) {
    shard_.Note(
        "testTimeout is not enforced: without `list`, a command does not show its tests start");
  }
  has_shard_ = !shard_.NextWork().empty();
  return *has_shard_;
}

void ShardedCommand::ReadReport(const Termination& end, const ReportWatch& watch) {
  if (!TakeOwnShard()) return;
  const CommandReport report = TakeReports(shard_, end, report_, watch);
  if (claim_.shards > 1 && !Exists(status_) && (end.Clean() || !report.flaw)) {
    shard_.GiveUp(Cause::kEnvironment,
                  "the command did not touch $TEST_SHARD_STATUS_FILE, so it may have run every "
                  "test in every shard; follow Bazel's sharding contract (TEST_TOTAL_SHARDS, "
                  "TEST_SHARD_INDEX), add `list`, or use one shard");
    return;
  }
  const auto position = static_cast<Position>(claim_.shard);
  NamedCases cases;
  for (const ReportedCase& reported : report.cases) cases.emplace_back(reported.Id(), &reported);
  ObserveCases(shard_, position, cases, report);
  if (!report.flaw && !end.premature) shard_.Complete(position);
  shard_.Conclude({.if_unreported = report.flaw.value_or("")});
}

}  // namespace assay
