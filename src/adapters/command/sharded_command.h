#pragma once

#include <optional>

#include "adapters/adapter.h"
#include "adapters/command/report_watch.h"

namespace assay {

inline constexpr const char* kReportVariable = "XML_OUTPUT_FILE";

// Returns the listing of a command that picks its own tests, with a unit for each shard.
Listing FixedShards(const Claim& claim);

// Follows Bazel's contract, under which the command picks its own tests by shard index.
class ShardedCommand final : public Driver {
 public:
  explicit ShardedCommand(Shard& shard) : shard_(shard) {}

  void Drive() override;
  [[nodiscard]] std::string Reproduce(Position position) const override;

  // These are the steps of Drive, for a caller that starts the command itself.
  [[nodiscard]] Environment variables() const;
  [[nodiscard]] const Path& report() const { return report_; }
  [[nodiscard]] const Path& status_file() const { return status_; }
  // Lists the fixed shards and takes this runner's, once. False if it is not to run.
  bool TakeOwnShard();
  void ReadReport(const Termination& end, const ReportWatch& watch = {});

 private:
  Shard& shard_;
  const Claim& claim_ = shard_.claim();
  Path report_ = shard_.NewFile("report.xml");
  Path status_ = shard_.NewFile("shard-status");
  std::optional<bool> has_shard_;
};

}  // namespace assay
