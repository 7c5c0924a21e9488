#include "adapters/go/go_worker.h"

#include <algorithm>

#include "adapters/go/go_conclusion.h"
#include "adapters/go/go_failure.h"
#include "adapters/go/go_units.h"
#include "base/text.h"

namespace assay {

// One worker's tasks. They need more than one process only where they do not fit in one argument,
// or where something other than one of them has ended a process.
class GoWorkers::Batch final : public GoTranscript::Listener {
 public:
  Batch(GoWorkers& workers, client::Worker& worker)
      : workers_(workers), package_(workers.package_), worker_(worker) {}

  Result<> Run() {
    ASSAY_TRY(TakeTasks());
    GoProcessSpec spec{
        .fail_fast = worker_.fail_fast(),
        .writes_profiles = !is_retry_ && package_.benchmark_flags.empty(),
        .test_timeout = workers_.start_.test_timeout,
        .run = [&](client::ChildSpec child) { return worker_.Run(std::move(child)); }};
    while (true) {
      const GoTestSet own = own_;
      spec.tests = own;
      spec.tests.insert(context_.begin(), context_.end());
      reported_failure_ = reported_race_ = false;
      GoProcessEnding ending = ASSAY_TRY(RunGoProcess(package_, spec, *this));
      spec.writes_profiles = false;
      Account(ending);
      const bool goes_on = GoesOn(ending, own, spec);
      if (!goes_on && own_.empty() && !reported_failure_ && !watched_) ASSAY_TRY(MakeUp(spec));
      if (!goes_on || watched_) {
        client::ExitReport exit = ExitOf(ending);
        exit.keep = goes_on;
        watched_.reset();
        ASSAY_TRY(worker_.Exit(exit));
      }
      if (!goes_on) return {};
    }
  }

  void OnPrologue(std::string_view framed) override {
    Store(std::nullopt, workers_.results_.AddPrologue(framed));
  }

  void OnWatch(std::optional<client::Position> position) override {
    worker_.Idle();
    watched_ = position;
    if (watched_) worker_.Begin({.position = *watched_});
  }

  void OnResult(client::Position position, Observation result, std::string framed) override {
    const bool is_own = own_.erase(position) > 0;
    if (!is_own && replays_.erase(position) == 0) return;
    const bool failed = result.outcome == Outcome::kFailed;
    if (is_own) Store(position, workers_.results_.AddTest(position, result.outcome, framed));
    reported_failure_ |= is_own && failed;
    if (failed && BlamesEnvironment()) result.cause = Cause::kEnvironment;
    if (is_own && failed && TellsOfGoRace(result.output)) {
      reported_race_ = true;
      worker_.ObserveFinal(position, std::move(result));
      worker_.Complete(position);
    } else {
      worker_.ObserveLast(position, result);
    }
  }

  void OnError(std::string message, std::string output) override {
    worker_.AddError({.message = std::move(message), .output = std::move(output)});
  }

 private:
  // Under `auto` on one machine, a package has one lane, which takes all that there is.
  Result<> TakeTasks() {
    const bool takes_all = IsOneGoProcess(workers_.start_);
    for (bool more = true; more;) {
      is_retry_ |= worker_.batch().retry;
      for (const client::Task& task : worker_.batch().tasks)
        (task.replay ? replays_ : own_).insert(task.position);
      more = takes_all && !is_retry_ && own_.size() < package_.tests.size() &&
             ASSAY_TRY(worker_.TakeMore());
    }
    context_ = workers_.ContextFor(own_, replays_);
    return {};
  }

  // The runner reads this file at the exit, but a panic's result comes before that.
  [[nodiscard]] bool BlamesEnvironment() const {
    return std::ranges::any_of(worker_.batch().shards, [](const client::ShardSlot& shard) {
      const auto file = shard.env.find("TEST_INFRASTRUCTURE_FAILURE_FILE");
      return file != shard.env.end() && Exists(file->second.value_or(""));
    });
  }

  void Store(std::optional<client::Position> position, boost::json::value native) {
    if (workers_.start_.SendsNatives()) worker_.Native(position, native);
    if (!workers_.start_.sharing && !native.is_null()) {
      const std::scoped_lock lock(workers_.mutex_);
      workers_.natives_.push_back(std::move(native));
    }
  }

  // Reports what a process's ending says beyond its tests' results, and keeps its record.
  void Account(GoProcessEnding& ending) {
    const GoTranscript::Ending& seen = ending.transcript;
    GoProcessRecord& record = ending.record;
    if (seen.crashed) workers_.MarkCrashed(*seen.crashed);
    if (seen.crashed && seen.abandoned && own_.contains(*seen.crashed)) {
      Store(seen.crashed,
            workers_.results_.AddTest(*seen.crashed, Outcome::kFailed, *seen.abandoned));
    }
    if (!ending.race_report.empty() && !reported_race_ && !record.status.Is(0)) {
      record.troubled = true;
      OnError(Format("{} has a data race outside the tests that it was running", package_.name),
              ending.race_report);
    } else if (seen.cut_off && ending.Explained()) {
      OnError(Format("{} {} before it had finished", package_.name, record.status.Describe()),
              ending.last_output);
    }
    if (record.status.Is(0) && record.summed_up && !is_retry_) DropUnrun(ending);
    Store(std::nullopt, workers_.results_.AddProcess(record));
  }

  // A TestMain may run no test, or choose among them, or hide their output.
  void DropUnrun(const GoProcessEnding& ending) {
    const std::size_t dropped = std::erase_if(own_, [&](client::Position position) {
      const bool unrun =
          ending.tests.contains(position) && !ending.transcript.begun.contains(position);
      if (unrun) worker_.CompleteEmpty(position);
      return unrun;
    });
    if (dropped == 0) return;
    worker_.link().Note(Format("{} declares {} that it did not report on, and exited with code 0",
                               package_.name, Plural(static_cast<std::int64_t>(dropped), "test")));
  }

  // Whether this worker starts another process. `own` is what it owed before the last one.
  bool GoesOn(const GoProcessEnding& ending, const GoTestSet& own, GoProcessSpec& spec) {
    const GoTranscript::Ending& seen = ending.transcript;
    if (own_.empty() || (reported_failure_ && spec.fail_fast)) return false;
    if (seen.crashed_among_several) return !std::exchange(spec.one_at_a_time, true);
    if (seen.crashed) return !own.contains(*seen.crashed) && context_.erase(*seen.crashed) > 0;
    if (!seen.summed_up || !ending.Explained()) return false;
    const bool was_cut = !std::ranges::includes(ending.tests, own_);
    const GoTestSet& spent = was_cut ? ending.tests : seen.failed;
    const std::size_t left_out =
        std::erase_if(context_, [&](client::Position one) { return spent.contains(one); });
    return left_out > 0 || (was_cut && own_.size() < own.size());
  }

  // Does on this worker's shard what the package's conclusion would otherwise do on none.
  Result<> MakeUp(const GoProcessSpec& spec) {
    const GoTestSet passed = workers_.results_.Passed();
    if (!package_.has_test_main || passed.size() < package_.tests.size()) return {};
    const auto on_error = [&](const SuiteError& error) { worker_.AddError(error); };
    const auto on_watch = [&](std::optional<client::Position> position) { OnWatch(position); };
    auto added = ASSAY_TRY(MakeUpForGoFailures(
        package_, workers_.results_,
        {.tests = passed, .test_timeout = spec.test_timeout, .run = spec.run}, on_error, on_watch));
    for (GoProcessRecord& record : added)
      Store(std::nullopt, workers_.results_.AddProcess(std::move(record)));
    return {};
  }

  // An exit that has been accounted for, but not by a failure of this batch, is sent as a clean
  // one.
  [[nodiscard]] client::ExitReport ExitOf(const GoProcessEnding& ending) const {
    const GoTranscript::Ending& seen = ending.transcript;
    client::ExitReport exit{.status = ending.record.status,
                            .failure_code = seen.failure_code,
                            .output = ending.last_output};
    if (watched_) return exit;
    exit.not_retryable = seen.begun.empty();
    exit.early = seen.crashed.has_value();
    const bool is_accounted = seen.abandoned || seen.crashed_among_several;
    if (is_accounted || (ending.Explained() && !reported_failure_)) exit.status = {};
    return exit;
  }

  GoWorkers& workers_;
  const GoPackage& package_;
  client::Worker& worker_;
  GoTestSet own_;  // These two hold the tasks that have no result yet.
  GoTestSet replays_;
  GoTestSet context_;  // What runs beside `own_`.
  std::optional<client::Position> watched_;
  bool is_retry_ = false;
  bool reported_failure_ = false;  // These two are about the latest process.
  bool reported_race_ = false;
};

Result<> GoWorkers::Run(client::Worker& worker) { return Batch(*this, worker).Run(); }

// A retry that can finish the package runs all of it, where the other tests are part of what it
// must face: TestMain checks them all, and a shuffle puts any of them first.
GoTestSet GoWorkers::ContextFor(const GoTestSet& own, const GoTestSet& replays) const {
  const std::scoped_lock lock(mutex_);
  GoTestSet context = replays;
  if ((package_.has_test_main || package_.shuffles) && crashed_.empty()) {
    GoTestSet others = results_.Passed();
    const bool is_repeat =
        std::erase_if(others, [&](client::Position one) { return own.contains(one); }) > 0;
    const bool finishes = others.size() + own.size() == package_.tests.size();
    if (!is_repeat && finishes && own == results_.Failed()) context = std::move(others);
  }
  std::erase_if(context, [&](client::Position one) { return crashed_.contains(one); });
  return context;
}

void GoWorkers::MarkCrashed(client::Position position) {
  const std::scoped_lock lock(mutex_);
  crashed_.insert(position);
}

}  // namespace assay
