#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "formats/reports/report_tally.h"
#include "frameworks/maven/maven_listing.h"

namespace assay {

// Follows one start of Maven by what the plugin sends.
//
// Surefire reruns failed tests after all of a module's others. So where it may, a failure is held
// until a rerun passes or the module's tests end.
class MavenTranscript {
 public:
  MavenTranscript(Shard& shard, const MavenListing& listing) : shard_(shard), listing_(listing) {}

  void Hear(const boost::json::value& event);
  // Holds a case in Surefire's own reports against what was heard.
  void Reconcile(const ReportedCase& reported);
  // Reports what is still held, and concludes.
  void Finish(const Termination& end);

 private:
  // What one unit has yielded. Its cases go by JUnit's unique ids.
  struct Progress {
    std::map<std::string, Outcome> reported;
    std::map<std::string, Observation> held;
    std::map<std::string, int> occurrences;
    bool ended = false;
  };

  void HearOfUnit(std::string_view kind, Position position, const boost::json::value& event);
  void HearResult(Position position, const boost::json::value& event);
  void Report(Position position, const std::string& id, Observation result);
  void ReleaseHeld();
  void Watch();

  Shard& shard_;
  const MavenListing& listing_;
  std::map<Position, Progress> units_;
  std::set<Position> running_;
  std::optional<std::string> broken_goal_;
  bool failure_heard_ = false;
  bool reruns_ = false;
  bool jvm_open_ = false;
  bool stopped_ = false;  // By fail-fast.
};

}  // namespace assay
