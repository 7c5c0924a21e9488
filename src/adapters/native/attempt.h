#pragma once

#include <boost/json/object.hpp>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "adapters/client/trace_marks.h"
#include "adapters/native/session.h"

namespace assay {

// A bond for units that must start in one process, and yet can be run apart.
inline constexpr std::string_view kWholeProgram = "\twhole program";

// One worker's process, and what it leaves for the closing. The process may run units that the
// batch does not have, such as a namesake or a fixture. The runner hears nothing of those.
class TestAttempt {
 public:
  TestAttempt(NativeSession& session, client::Worker& worker);

  [[nodiscard]] client::Worker& worker() const { return worker_; }
  // The batch's units and those that share any other bond with one, in the order listed.
  [[nodiscard]] std::vector<Position> WithBonded() const;
  [[nodiscard]] bool Wants(Position position) const { return replays_.contains(position); }
  [[nodiscard]] pid_t process() const { return process_; }
  [[nodiscard]] bool saw_failure() const { return saw_failure_; }

  Result<ExitStatus> Run(client::ChildSpec spec);
  // Pauses the test that was running, and begins this one.
  void Begin(Position position);
  void Idle();
  void Mark(std::string_view marks) { client::Mark(session_.start(), marks); }
  // Says that no process runs the unit.
  void MarkUnrun(Position position);
  void Report(Position position, Observation result, bool is_final = false);
  // What will be kept of a unit that has been reported, for the adapter to add to. Otherwise null.
  boost::json::object* Record(Position position);
  // Notes a test as failed by the way that the process ended, for which the runner charges it.
  void RecordEnding(Position position, const ExitStatus& status);

  // Has Run name a folder for coverage in which CTest's launcher puts each test's process id. Each
  // test can then be reused by itself.
  void SeparateTests() { separates_tests_ = true; }
  void NoteProcess(Position position, pid_t process) { tests_[process] = position; }

  // Sends the process's coverage, where other runners or later runs need it.
  Result<> KeepCoverage();
  // Keeps the records and the coverage, with one of the process, and says that it has ended.
  Result<> Exit(client::ExitReport report, boost::json::object process);

 private:
  Result<> KeepCoverageIn(const Path& folder, std::optional<Position> stored_with);

  NativeSession& session_;
  client::Worker& worker_;
  std::map<Position, bool> replays_;  // Whether each of the batch's units is a replay.
  std::map<Position, boost::json::object> records_;
  std::vector<Position> held_;  // Reported, and done once their records are kept.
  Path coverage_;               // Holds a folder for each test, or one for the whole process.
  bool separates_tests_ = false;
  std::map<pid_t, Position> tests_;
  Path profile_;
  pid_t process_ = 0;
  bool checks_memory_ = false;
  bool saw_failure_ = false;
};

}  // namespace assay
