#include "features/runs/rules/explanation.h"

#include <algorithm>

#include "base/format.h"

namespace assay {
namespace {

std::optional<Explanation::Longest> FindLongest(const RunRecord& record) {
  const std::vector<PlannedUnit>& units = record.plan.units;
  std::vector<Duration> by_unit(units.size());
  std::vector<Duration> by_group(units.size());
  Duration total{};
  for (const TestResult& result : record.results) {
    by_unit[result.unit] += result.duration;
    by_group[units[result.unit].group] += result.duration;
    total += result.duration;
  }
  if (std::ssize(record.results) == record.run.counts.reused) return std::nullopt;

  const auto group = static_cast<UnitIndex>(std::ranges::max_element(by_group) - by_group.begin());
  const PlannedUnit& first = units[group];
  Explanation::Longest longest{.name = first.id,
                               .units = std::ranges::count(units, group, &PlannedUnit::group),
                               .duration = by_group[group]};
  // On one shard nothing exceeds its share, so the question is what would stop a second helping.
  const Duration even_share = total / std::max(record.run.shards, 2);
  longest.sets_the_length = longest.duration > even_share;
  if (longest.units == 1) return longest;

  const bool is_file = record.run.suite.split_by == SplitBy::kFile && !first.file.empty();
  longest.name = is_file ? first.file : Format("{} and the tests bound to it", first.id);
  if (is_file && longest.sets_the_length) {
    const Duration split = std::max(even_share, std::ranges::max(by_unit));
    longest.split_saves = std::max(Duration(), longest.duration - split);
  }
  return longest;
}

Duration TimeWithNoShard(const RunRecord& record, TimePoint busy_until, TimePoint end) {
  Duration idle{};
  std::multimap<TimePoint, TimePoint> spells;
  for (const ShardAttempt& attempt : record.attempts) {
    if (!attempt.pending) spells.emplace(attempt.started, attempt.ended.value_or(end));
  }
  for (const auto& [started, ended] : spells) {
    idle += std::max(Duration(), started - busy_until);
    busy_until = std::max(busy_until, ended);
  }
  return idle + (end - busy_until);
}

}  // namespace

Explanation Explain(const RunRecord& record, TimePoint now) {
  const TimePoint start = record.run.submitted;
  const TimePoint end = record.run.ended.value_or(now);
  Explanation explanation{.run_id = record.run.id,
                          .guessed_units = record.run.guessed_units,
                          .wall = end - start,
                          .longest = FindLongest(record),
                          .reuse = AccountForReuse(record)};

  TimePoint first_start = end;
  TimePoint first_listing = end;
  for (const ShardAttempt& attempt : record.attempts) {
    const TimePoint ended = attempt.ended.value_or(end);
    if (!attempt.pending) first_start = std::min(first_start, attempt.started);
    first_listing = std::min(first_listing, attempt.listed.value_or(end));
    explanation.shards.push_back({.attempt = attempt,
                                  .starts_at = attempt.started - start,
                                  .start_up = attempt.listed.value_or(ended) - attempt.started,
                                  .ends_at = ended - start});
  }

  TimePoint tests_end = first_listing;
  bool retried = false;
  std::map<int, Duration> own_retries;  // By shard, in a runner that also ran the first attempts.
  std::vector<bool> failed_before(record.plan.units.size());
  for (const TestResult& result : record.results) {
    Explanation::Shard& shard = explanation.shards[result.shard_attempt - 1];
    ++shard.results;
    shard.in_tests += result.duration;
    explanation.in_tests += result.duration;
    if (failed_before[result.unit] && result.attempt > 1) {
      retried = true;
      if (shard.attempt.sole) own_retries[result.shard] += result.duration;
    } else {
      tests_end = std::max(tests_end, start + shard.ends_at);
    }
    if (result.outcome == Outcome::kFailed) failed_before[result.unit] = true;
    if (result.reused_from.empty() &&
        (!explanation.slowest_test || result.duration > explanation.slowest_test->duration)) {
      explanation.slowest_test = result;
    }
  }
  if (!retried) tests_end = end;
  for (const auto& [shard, duration] : own_retries)
    tests_end = std::max(first_listing, std::min(tests_end, end - duration));
  const TimePoint admitted = std::min(record.run.admitted.value_or(end), first_start);
  explanation.preemptions =
      static_cast<int>(std::ranges::count_if(record.attempts, &ShardAttempt::preempted));
  if (explanation.preemptions > 0) explanation.paused = TimeWithNoShard(record, first_start, end);
  explanation.phases = {.queue = admitted - start,
                        .capacity = first_start - admitted,
                        .start_up = first_listing - first_start,
                        .tests = tests_end - first_listing,
                        .retries = end - tests_end};
  return explanation;
}

}  // namespace assay
