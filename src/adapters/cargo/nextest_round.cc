#include "adapters/cargo/nextest_round.h"

#include <algorithm>
#include <csignal>

#include "adapters/cargo/test_program.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay::cargo {

namespace json = boost::json;

Result<> NextestSession::List(int threads) {
  client::ListRequest request{.units = tests.MakeUnits(),
                              .name = "nextest",
                              .reproduce = start.Reproducing(UnfilteredWords(start.command)),
                              .stop_after = rules.stop_after,
                              .takes = client::Takes::kPool};
  if (threads > 1) request.workers = threads;
  if (rules.is_serial) {
    request.serial = "nextest is set to run one test at a time";
  } else if (start.start.sharing && rules.has_groups) {
    request.serial = "nextest's test groups keep tests apart only within one nextest";
  }
  request.reuse = {.never = rules.never_reused, .whole = rules.partitions_by_place};
  const client::Listing listing = ASSAY_TRY(start.link.List(request));
  pool = std::make_unique<NextestPool>(start, listing,
                                       ASSAY_TRY(client::ReadNatives(listing.natives)));
  return {};
}

Result<std::optional<ExitStatus>> NextestRound::Run() {
  if (!is_first_) given_ = session_.pool->hand();
  const NextestEnd end = ASSAY_TRY(session_.process.Run(*this, !session_.start.start.sharing));
  if (abandoned_) return std::optional<ExitStatus>();
  ASSAY_TRY(Conclude(end));
  return end.status;
}

std::vector<std::string> NextestRound::OnListed(const json::value& listed) {
  std::vector<std::string> names = ListedNames(TextAt(listed, "listing"));
  if (!session_.pool) {
    session_.tests.Add(listed, session_.start);
  } else if (!session_.rules.partitions_by_place) {
    std::erase_if(names, [&](const std::string& name) {
      const auto position = session_.tests.Find(TextAt(listed, "program"), name);
      return position && !given_.contains(*position);
    });
  }
  return names;
}

std::optional<client::Position> NextestRound::PositionOf(const json::value& run) const {
  return session_.tests.Find(TextAt(run, "program"), TextAt(run, "test"));
}

Result<json::object> NextestRound::OnRun(const json::value& run) {
  if (IntegerAt(run, "attempts") == 0)
    return Invalid("this nextest is too old: Assay needs version 0.9.116 or later");
  if (!session_.pool) {
    ASSAY_TRY(session_.List(static_cast<int>(IntegerAt(run, "threads"))));
    ASSAY_TRY(session_.pool->Take());
    given_ = session_.pool->hand();
    abandoned_ = given_.size() + session_.pool->reused().size() < session_.tests.size();
    if (abandoned_) session_.process.Signal(SIGKILL);
  }
  if (abandoned_) return ActingOut({.status = {.code = 1}});
  const auto position = PositionOf(run);
  if (!position) return Invalid("{}", kUnhookedMessage);
  seen_.insert(*position);
  if (is_first_ && session_.pool->reused().contains(*position)) {
    const TestAttempt attempt = session_.pool->ReusedAttempt(*position);
    passed_ += attempt.status.Is(0) ? 1 : 0;
    return ActingOut(attempt);
  }
  if (!given_.contains(*position)) {
    ++passed_;  // It could not be kept from nextest, and is another round's.
    return ActingOut({});
  }
  // The run has been stopped, and nextest has no limit of its own that would tell it so.
  if (!session_.pool->has_worker() && !session_.rules.stop_after) {
    session_.process.Signal(SIGTERM);
    return ActingOut({.status = {.code = 1}, .errors = "Assay has stopped the run\n"});
  }
  return RunNow(*position);
}

Path NextestRound::ProfilesOf(client::Position position) {
  const NextestTests::Test& test = session_.tests.at(position);
  const auto [entry, is_new] =
      covered_.try_emplace({test.program, session_.start.start.reuse ? test.file : ""}, position);
  return session_.start.start.scratch / Format("profiles-{}", entry->second);
}

json::object NextestRound::RunNow(client::Position position) {
  client::EnvironmentChanges changes = session_.pool->Place(position);
  if (!session_.tests.at(position).program->profile_pattern.empty()) {
    changes[kLlvmProfileVariable] = ProfilesInto(ProfilesOf(position));
    session_.pool->AwaitCoverage();
  }
  return RunningWith(changes);
}

void NextestRound::OnStarted(const json::value& run, pid_t process) {
  if (const auto position = PositionOf(run)) session_.pool->Begin(*position, process);
}

Result<json::object> NextestRound::OnEnded(const json::value& run, const TestAttempt& attempt) {
  NextestPool& pool = *session_.pool;
  const NextestRules& rules = session_.rules;
  const auto found = PositionOf(run);
  if (!found) return Invalid("{}", kUnhookedMessage);
  const client::Position position = *found;
  const bool passed = attempt.passed();
  const bool terminated = attempt.terminated;
  // The runner awaits the result of a test that it has ended, whatever retries nextest has left.
  const bool timed_out =
      attempt.duration >= session_.start.start.test_timeout.value_or(Duration::max());
  unfinished_[position].push_back(attempt);
  const bool may_pass = terminated && rules.passes_timeouts;
  if (!passed && !timed_out && IntegerAt(run, "attempt") < IntegerAt(run, "attempts")) {
    pool.Pause(position);
    return json::object();
  }
  TestRecord record{.position = position,
                    .attempts = std::move(unfinished_.extract(position).mapped()),
                    .failed = !passed,
                    .is_final = !passed && rules.forbids_flakes};
  passed_ += passed ? 1 : 0;
  if (may_pass || (passed && record.attempts.size() > 1 && rules.forbids_flakes)) {
    pool.Pause(position);
    doubtful_.push_back(std::move(record));
    return json::object();
  }
  ASSAY_TRY(pool.Report(std::move(record)));
  if (passed) return json::object();

  // A new worker is given the retry, if there is one, while nextest still waits for the test. Among
  // several runners the retry is left to a later round, since the rest could go to another.
  if (!terminated && !session_.start.start.sharing && pool.has_worker()) {
    ASSAY_TRY(pool.Exit());
    ASSAY_TRY(pool.Take());
    if (pool.hand().contains(position)) return RunNow(position);
  }
  failed_ = true;
  return json::object();
}

// Under `flaky-result` or `on-timeout`, nextest's verdict may differ from a test's exit code.
Result<> NextestRound::SettleDoubts(const NextestEnd& end) {
  for (auto& [position, attempts] : unfinished_)
    doubtful_.push_back({.position = position, .attempts = std::move(attempts), .failed = true});
  const std::int64_t surplus = end.summary ? end.summary->passed - passed_ : 0;
  const auto is_timeout = [](const TestRecord& record) {
    return record.attempts.back().terminated;
  };
  const bool timeouts_pass = surplus > 0 && surplus >= std::ranges::count_if(doubtful_, is_timeout);
  bool explained = surplus >= 0;
  for (TestRecord& record : doubtful_) {
    if (is_timeout(record)) {
      record.failed = !timeouts_pass;
    } else if (!record.failed && surplus < 0) {
      record.failed = explained = true;
    }
    record.is_final = record.failed && session_.rules.forbids_flakes;
    failed_ |= record.failed;
    ASSAY_TRY(session_.pool->Report(std::move(record)));
  }
  if (!explained) {
    session_.start.link.AddError(
        {.message = Format("nextest failed {} that exited with code 0, as it does for a leak",
                           Plural(-surplus, "test")),
         .output = end.output.text()});
    failed_ = true;
  }
  return {};
}

// Unless it was cancelled, what nextest has not started is ignored or is left out by its filters.
void NextestRound::ReportPassedOver(const NextestSummary& summary) {
  NextestPool& pool = *session_.pool;
  for (const client::Position position : std::set(pool.hand())) {
    if (seen_.contains(position) || (!is_first_ && !given_.contains(position))) continue;
    if (session_.tests.at(position).ignored() && !session_.rules.runs_ignored) {
      pool.ReportSkipped(position);
    } else if (!summary.cancelled) {
      pool.ReportEmpty(position);
    }
  }
}

Result<> NextestRound::Conclude(const NextestEnd& end) {
  if (end.summary && end.summary->ran > std::ssize(seen_)) return Invalid("{}", kUnhookedMessage);
  const bool ended_well = end.summary && (end.status.Is(0) || end.status.Is(kNextestFoundNoTests) ||
                                          end.status.Is(kNextestTestsFailed));
  if (!session_.pool && ended_well) {
    ASSAY_TRY(session_.List(0));
    ASSAY_TRY(session_.pool->Take());
  }
  if (session_.pool) {
    NextestPool& pool = *session_.pool;
    ASSAY_TRY(SettleDoubts(end));
    for (const auto& [program, position] : covered_)
      pool.SendCoverage(ASSAY_TRY(TakeProfiles(ProfilesOf(position))), position);
    if (end.summary && ended_well) ReportPassedOver(*end.summary);
    // A worker that was taken just as nextest gave up serves the next round.
    if (!ended_well || seen_.empty() || !pool.is_untouched()) ASSAY_TRY(pool.Exit());
  }
  const bool stopped = failed_ && !session_.rules.stop_after && end.summary;
  broke_ = !ended_well || (end.summary && end.summary->cancelled && !failed_);
  if (broke_ && !stopped) session_.start.link.AddError(end.output.Failure("nextest", end.status));
  return {};
}

}  // namespace assay::cargo
