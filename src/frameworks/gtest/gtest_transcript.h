#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "formats/reports/report_tally.h"
#include "frameworks/shard.h"

namespace assay {

// Follows one GoogleTest process by what it prints, then holds that against its XML report.
//
// Tests can print markers too. So a marker counts only for the test that is running, and a result
// stands only once GoogleTest has moved on.
class GtestTranscript {
 public:
  GtestTranscript(Shard& shard, std::span<const Unit> units, std::span<const Task> tasks);

  void Hear(std::string_view line);
  void Settle();
  void Reconcile(ReportedCase reported);

 private:
  struct Running {
    Position position = 0;
    std::string output;
    std::optional<Observation> result;
  };

  std::optional<Position> TakeWaiting(std::string_view name);
  bool HearResult(std::string_view line, Running& running) const;
  void HearBetweenTests(std::string_view line);
  void Report(Position position, Observation result);

  Shard& shard_;
  std::span<const Unit> units_;
  std::map<std::string_view, std::deque<Position>> waiting_;
  std::map<std::string_view, bool> failed_;  // By name, for those reported.
  std::optional<Running> running_;
  std::string between_tests_;
  bool prints_markers_ = false;
  bool stopped_early_ = false;
};

}  // namespace assay
