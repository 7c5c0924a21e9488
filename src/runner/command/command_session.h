#pragma once

#include <deque>
#include <functional>
#include <list>

#include "runner/command/hooks.h"
#include "runner/command/retry_guard.h"
#include "runner/command/session_state.h"
#include "runner/command/shard_slots.h"
#include "runner/diagnosis.h"

namespace assay {

// Starts a suite's command once, with every adapter's hook, and serves the adapter protocol to the
// frameworks that it starts. It keeps the accounts, the timeouts and the causes, so that an adapter
// only has to say what it sees.
class CommandSession final : private Watcher {
 public:
  struct Offer {
    std::string_view recognised;  // The framework that the suite names, if any.
    // For a command that turns out to be its own runner. Frameworks do not keep these.
    Environment contract;
    Path status_file;
    std::function<void()> on_sharding;  // Called once if that file is touched before any start.
  };

  // `reuse` may be null.
  CommandSession(const Attempt& attempt, Diagnosis& diagnosis, reuse::ReuseSession* reuse)
      : attempt_(attempt), diagnosis_(diagnosis), reuse_(reuse) {}

  Result<ExitStatus> Run(Offer offer);
  // Holds the command's exit against all that was reported. Empty if it started no framework.
  std::optional<Finish> Conclude(const Result<ExitStatus>& status);

 private:
  // command_session.cc
  [[nodiscard]] std::vector<pollfd> Sources() const override { return socket_.Sources(); }
  [[nodiscard]] TimePoint NextDeadline() const override;
  void OnWake(const std::map<pid_t, ExitStatus>& ended) override;
  void Handle(const Message& message);
  Result<> Route(const Message& message, OpenStart& start);
  void WatchStatusFile();
  void GiveUp(Cause cause, std::string message);
  // Stops the command. The first finish is kept.
  void End(Finish finish);
  void EndOn(const Error& error);
  [[nodiscard]] TimePoint Now() const { return attempt_.supervisor.Now(); }

  // starts.cc
  Result<> OnStart(const Message& message);
  Result<> OnList(const Message& message, OpenStart& start);
  [[nodiscard]] std::string ListingKey(const OpenStart& start, const std::string& name,
                                       int occurrence) const;
  // `message` is the `list` or the `close` that has brought it.
  Result<OpenListing*> Freeze(const Message& message, OpenStart& start, Listing listing);
  Result<> OnNative(const Message& message, OpenStart& start);
  Result<OpenListing*> ListingIn(const Message& message, const OpenStart& start);
  [[nodiscard]] SourceTree TreeOf(const OpenStart& start) const;
  void StoreNatives(OpenStart& start);

  // reuse_messages.cc
  void BeginReuse(const Message& message, OpenStart& start);
  Result<> OnCompare(const Message& message, OpenStart& start);
  Result<> OnRecall(const Message& message, OpenStart& start);
  reuse::ListingReuse* DecideReuse(const Message& message, OpenStart& start, Listing& listing);
  // Returns what to add to the reply to `list`.
  Result<boost::json::object> ReportReused(OpenListing& listing);
  static void JudgeAudits(const OpenStart& start);

  // closing.cc
  Result<> OnClose(const Message& message, OpenStart& start);
  void CloseStarts();
  void Close(OpenStart& start);
  Result<Path> Gather(OpenStart& start);
  static boost::json::array FailuresOf(const OpenStart& start,
                                       std::span<const FinalFailure> failures);
  Result<> OnEnd(const Message& message, OpenStart& start);
  void StopIfAllHaveEnded();
  // The framework's main process has gone before `close`. True if a test was charged for that.
  bool Abandon(OpenStart& start, std::optional<ExitStatus> status);
  void JudgeExit(const ExitStatus& status);
  void KeepOutputs() const;

  // workers.cc
  Result<> OnTake(const Message& message, OpenStart& start);
  void ServeTakes();
  boost::json::object Take(OpenWorker& worker, bool is_new);
  void BeginRetry(const OpenListing& listing, const std::vector<UnitIndex>& units);
  Result<> OnProgress(const Message& message, OpenStart& start);
  void Observe(OpenWorker& worker, const TestAddress& test, Observation observation);
  Result<> OnDone(const Message& message, OpenStart& start);
  void Complete(OpenWorker& worker, Position position);
  void Account(const OpenStart& start, UnitIndex unit);
  Result<OpenWorker*> WorkerIn(const Message& message, const OpenStart& start);

  // exits.cc
  struct ProcessEnd {
    ExitStatus status;
    std::optional<int> failure_code;
    std::optional<StopReason> stopped;
    std::optional<int> shard;  // Only this one of a pool's.
    bool keep = false;
    bool early = false;          // It gives back its unfinished units on purpose.
    bool not_retryable = false;  // It failed before any test, so smaller batches would fail too.
    std::string output;
  };
  Result<> OnExit(const Message& message, OpenStart& start);
  // Returns the tests that it charged.
  boost::json::array EndProcess(OpenWorker& worker, const ProcessEnd& end);
  void Charge(OpenWorker& worker, const TestAddress& test, const SuiteError& charge,
              const ProcessEnd& end);
  void Release(OpenWorker& worker, const Finish& finish);
  std::vector<OpenWorker*> WorkersOf(const OpenStart& start);
  [[nodiscard]] TimePoint IdleDeadline(const OpenStart& start) const;
  void EnforceTimeouts();

  const Attempt& attempt_;
  const Claim& claim_ = attempt_.claim;
  Diagnosis& diagnosis_;
  reuse::ReuseSession* reuse_;
  Offer offer_;
  Hooks hooks_;
  AdapterSocket socket_;
  ShardSlots slots_{attempt_};
  RetryGuard guard_{attempt_};

  std::deque<OpenStart> starts_;
  std::deque<OpenListing> listings_;
  std::map<int, OpenWorker> workers_;
  std::map<int, OpenStart*> by_connection_;
  std::map<std::string, int> keys_;  // How many starts have had each.
  std::list<PendingTake> takes_;
  int workers_made_ = 0;
  int parts_made_ = 0;
  bool shards_itself_ = false;
  TimePoint next_close_;        // Before this the platform is not asked again.
  FileTime previous_read_ = 0;  // Whatever is being handled was sent after this.
  std::optional<FileTime> outputs_since_;
  std::set<std::string> written_by_tests_;
  std::optional<Finish> finish_;
};

}  // namespace assay
