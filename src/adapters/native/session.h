#pragma once

#include <atomic>
#include <boost/json/value.hpp>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapters/client/natives.h"
#include "adapters/client/worker.h"
#include "adapters/native/invocation.h"

namespace assay {

using client::Position;

// The attempt that counts for a unit.
struct FinalResult {
  Outcome outcome = Outcome::kFailed;  // An excused failure is skipped.
  bool excused = false;
  boost::json::value
      record;  // What the adapter kept of it, with its `outcome`, `ms` and `message`.
  bool ran_here = false;
};

// All that the summary and the reports are made from.
struct FinalResults {
  std::map<Position, FinalResult> units;      // Those that never ran are absent.
  std::vector<boost::json::value> processes;  // What the adapter kept of each, oldest first.
  bool passed = false;
  bool first = false;

  [[nodiscard]] std::int64_t Count(Outcome outcome) const;
};

// One start of a framework whose tests are in a program, from `start` to `end`.
class NativeSession {
 public:
  // Opens a start and calls `drive`, or else leaves the program alone. An error refuses the
  // command.
  static Result<int> Drive(Invocation invocation, const client::StartRequest& request,
                           const std::function<Result<int>(NativeSession&)>& drive);

  [[nodiscard]] const client::Start& start() const { return start_; }
  // It has the user's own environment.
  [[nodiscard]] Invocation& invocation() { return invocation_; }
  [[nodiscard]] const std::vector<client::Unit>& units() const { return units_; }
  [[nodiscard]] const Path& llvm_profile() const { return llvm_profile_; }
  // Where the programs would each write a raw profile, if those must be kept for reuse.
  [[nodiscard]] const Path& profile_pattern() const { return profile_pattern_; }
  // Whether gcov's counts are kept as native results. If not, the programs write them in place.
  [[nodiscard]] bool keeps_gcov() const { return keeps_gcov_; }
  void LeaveGcovInPlace() { keeps_gcov_ = start_.sharing; }
  [[nodiscard]] client::Link& link() { return link_; }

  // A path in the scratch folder that has never been used.
  Path NewFile(std::string_view name);
  // Runs the program to ask for its tests. That adds nothing to its coverage.
  Result<ProcessOutput> Ask(const std::vector<std::string>& arguments,
                            const client::EnvironmentChanges& changes = {});
  // The environment that Ask gives the program, but for its `changes`.
  [[nodiscard]] Environment AskingEnvironment() const;
  // A shell command that starts the program with `arguments`, from the suite's folder.
  [[nodiscard]] std::string Reproduce(const std::vector<std::string>& arguments) const;

  // Offers the units, and calls `work` for each worker, from several threads.
  Result<> Run(client::ListRequest request, const std::function<Result<>(client::Worker&)>& work);
  // Keeps a record for Close, of a unit's attempt or else of a process. The latter is reused with
  // the unit `stored_with`. Without that, the program's tests are reused all together or not at
  // all.
  void Keep(client::Worker& worker, std::optional<Position> unit, boost::json::object record,
            std::optional<Position> stored_with = std::nullopt);

  // Closes and ends the start. Only if its results are whole is `finish` called, to write the
  // reports and give the exit code. The code is `failure_code` where the verdict forbids 0.
  Result<int> Close(int failure_code,
                    const std::function<Result<int>(const FinalResults&)>& finish);
  // Ends a start in which the program listed nothing, and passes on what it printed instead.
  Result<int> CloseUnlisted(const ProcessOutput& printed, int failure_code);
  // Ends a start that selects no test. The program itself says so, and writes its empty report.
  Result<int> CloseEmpty(int failure_code);

 private:
  NativeSession(Invocation invocation, client::Link link, client::Start start);
  Result<FinalResults> Gather(const client::Closing& closing);

  Invocation invocation_;
  client::Link link_;
  client::Start start_;
  Path llvm_profile_;
  Path profile_pattern_;
  bool keeps_gcov_ = false;
  Path reused_;  // The file with the records of the reused units.
  std::vector<client::Unit> units_;
  std::atomic<int> files_ = 0;
  std::mutex mutex_;
  std::vector<client::NativeResult> kept_;  // Unless the start is sharing.
  std::string runner_;                      // Marks the records that were made here.
};

}  // namespace assay
