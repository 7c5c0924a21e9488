#pragma once

// What users are shown of tests and results. Keys may be added, and are never changed.

#include "engine/run_record.h"

namespace assay {

// A test's status in a run. One with no result yet is "pending" until the run ends.
struct TestOutcome {
  std::string status;
  bool flaky = false;
  std::string quarantine;
  std::int64_t attempts = 0;
  std::optional<Duration> duration;
  std::optional<Cause> failure_cause;
  std::string reused_from;
  bool unreached = false;

  static schema::Table Fields();
};

struct TestSummary {
  std::string test;
  int occurrence = 1;
  TestOutcome outcome;
  std::string reason;
  std::string known;

  static schema::Table Fields();
};

// One attempt of a test, as events and pages of results give it.
struct ResultEvent {
  std::string run_id;
  TestResult result;
  int shard_attempt = 0;
  std::string reproduce;

  static schema::Table Fields();
};

TestSummary SummaryOf(const Run& run, const TestRecord& test);
std::string_view StatusWord(const Run& run, const TestRecord& test);
// Returns the event as one line of JSON, without the last two members.
std::string ResultEventJson(const std::string& run_id, const TestResult& result);
ResultEvent ResultInPage(const std::string& run_id, const TestResult& result);

}  // namespace assay
