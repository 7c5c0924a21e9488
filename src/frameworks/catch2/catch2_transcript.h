#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frameworks/catch2/catch2_xml.h"
#include "frameworks/shard.h"

namespace assay {

// Names a test in both the listing and the report. Catch2 3 allows a name twice.
std::string Catch2Key(std::string_view name, std::string_view file, std::string_view line);

// Follows one Catch2 process by its XML report, which the tests' own output cannot get into.
class Catch2Transcript {
 public:
  // `keys` has one for each unit.
  Catch2Transcript(Shard& shard, std::span<const std::string> keys,
                   std::span<const Position> expected);

  void Hear(std::string_view line) { xml_.Hear(line); }
  // Concludes. `sanitizer` is the summary of a report that one printed.
  void Finish(const Termination& end, const std::optional<std::string>& sanitizer);

 private:
  struct Running {
    std::string name;
    std::optional<Position> position;  // Empty for a test that was not asked for.
    bool may_fail = false;
    bool crashed = false;
    bool in_expression = false;
    std::vector<std::string> sections;
    std::string detail;  // Of the assertion that is being read.
    std::string printed;
    Observation result;
  };

  void Start(const Catch2Xml::Element& element);
  void End(const Catch2Xml::Element& element);
  static void HearInTest(Running& test, const Catch2Xml::Element& element);
  static void AddFailure(Running& test, const Catch2Xml::Element& element);
  void Report(Running test, const Catch2Xml::Element& verdict);

  Shard& shard_;
  Catch2Xml xml_;
  std::map<std::string_view, std::deque<Position>> waiting_;
  std::optional<Running> running_;
  std::map<Outcome, int> outcomes_;
  int failed_assertions_ = 0;
};

}  // namespace assay
