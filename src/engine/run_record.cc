#include "engine/run_record.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace assay {

namespace {

// Adds a missing test for each selected unit that gave no result, unless it turned out to hold
// none.
void AddUnreported(const RunRecord& record, std::vector<bool> has_results,
                   std::vector<TestRecord>& tests) {
  if (record.plan.dispatch == Dispatch::kStatic) return;
  std::map<UnitIndex, std::string_view> last_setback;
  for (const InterruptedUnit& interrupted_unit : record.interrupted_units) {
    last_setback[interrupted_unit.unit] =
        interrupted_unit.message.empty()
            ? record.attempts[interrupted_unit.shard_attempt - 1].message
            : interrupted_unit.message;
  }
  for (const UnitIndex unit : record.run.empty_units) {
    if (unit < has_results.size()) has_results[unit] = true;
  }
  const std::string& stopped = record.run.stopped_because;
  for (UnitIndex index = 0; index < record.plan.units.size(); ++index) {
    const PlannedUnit& unit = record.plan.units[index];
    if (has_results[index] || !unit.selected) continue;
    std::string_view why = stopped.empty() ? std::string_view("no shard reached it") : stopped;
    if (last_setback.contains(index)) why = last_setback[index];
    tests.push_back(
        {.test = unit.id, .occurrence = unit.occurrence, .unit = index, .why_missing = why});
  }
}

}  // namespace

std::string WaiverOf(const TestRecord& test) {
  for (const TestResult* attempt : std::views::reverse(test.attempts)) {
    if (attempt->blame) return attempt->blame->waiver;
  }
  return "";
}

bool RanNoChangedCode(const TestRecord& test) {
  const auto is_unreached = [](const TestResult* attempt) {
    return attempt->blame && attempt->blame->unreached;
  };
  return test.standing.status() == Status::kFailed &&
         std::ranges::any_of(test.attempts, is_unreached);
}

std::vector<TestRecord> TestsOf(const RunRecord& record) {
  std::vector<TestRecord> tests;
  std::vector<bool> has_results(record.plan.units.size());
  std::map<std::pair<std::string_view, int>, std::size_t> open_tests;
  for (const TestResult& result : record.results) {
    const std::pair<std::string_view, int> key(result.test, result.occurrence);
    const auto open = open_tests.find(key);
    const std::size_t index = open == open_tests.end() ? tests.size() : open->second;
    if (index == tests.size()) {
      tests.push_back({.test = result.test, .occurrence = result.occurrence, .unit = result.unit});
    }
    TestRecord& test = tests[index];
    test.standing.Add(result);
    test.attempts.push_back(&result);
    test.why_missing = test.standing.open() ? std::string_view(result.message)
                                            : "it skipped itself after an attempt was cut short";
    if (result.outcome != Outcome::kPassed || record.run.repeats > 1 ||
        record.run.suite.repeat_new > 1)
      open_tests.emplace(key, index);
    // A record may come without its plan.
    if (result.unit < has_results.size()) has_results[result.unit] = true;
  }

  AddUnreported(record, std::move(has_results), tests);
  std::ranges::stable_sort(tests, {}, &TestRecord::unit);
  return tests;
}

}  // namespace assay
