#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "model/protocol.h"
#include "model/submission.h"

// What really happened to one run, as its user and its runners know it. The platform never sees it.
namespace assay::faults {

enum class Nature : std::uint8_t { kPasses, kSkips, kFailsOnce, kFails, kCrashes };

struct Execution {
  std::string test;
  Outcome outcome = Outcome::kFailed;
  std::string node;
  bool acknowledged = false;
};

// Each runner has a node to itself, by which the record names it.
struct RunnerAccount {
  bool troubled = false;  // Something befell it that may cost it its lease.
  Duration last_heard{};
  bool has_lease = false;
  std::string log_sent;
  std::size_t log_acknowledged = 0;
};

struct Story {
  Submission submission;
  Listing listing;
  std::map<std::string, Nature> natures;
  bool fails_to_load = false;

  bool submission_acknowledged = false;
  bool cancel_sent = false;
  bool clock_jumped = false;
  std::map<std::string, int> times_run;
  std::vector<Execution> executions;  // A result's message is its place here.
  std::map<std::string, RunnerAccount> runners;

  [[nodiscard]] const std::string& name() const { return submission.suite.name; }
};

using Stories = std::deque<Story>;

}  // namespace assay::faults
