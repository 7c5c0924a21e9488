#include "adapters/ctest/ctest_files.h"

#include <re2/re2.h>

#include <algorithm>
#include <deque>

#include "adapters/native/xml_tree.h"
#include "base/text.h"
#include "model/limits.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

// Moves the elements named `kind` out of `parent`, each to the record of its test.
void Distribute(XmlNode& parent, std::string_view kind, std::string_view key, TestAttempt& attempt,
                const CtestListing& listing, std::vector<int> ended) {
  // Tests of one name are in the order of their numbers.
  std::ranges::sort(ended);
  std::map<std::string, std::deque<Position>> named;
  for (const int number : ended) {
    const Position position = listing.positions.at(number);
    named[listing.units[position].id].push_back(position);
  }
  for (const XmlNode& element : parent.children) {
    if (element.name != kind) continue;
    std::deque<Position>& waiting =
        named[element.Has("name") ? element["name"] : element.Child("Name").text];
    if (waiting.empty()) continue;
    if (json::object* record = attempt.Record(waiting.front()))
      (*record)[key] = JsonFromXml(element);
    waiting.pop_front();
  }
  std::erase_if(parent.children, [&](const XmlNode& element) { return element.name == kind; });
}

// Cuts LastTest.log into its heading, under the number 0, and a part for each test.
std::map<int, std::string> CutLog(std::string_view log) {
  static const RE2 kHeading(R"((\d+)/\d+ Testing: .*)", RE2::Latin1);
  std::map<int, std::string> parts;
  int number = 0;
  bool in_output = false;
  for (const std::string_view line : Split(log, '\n')) {
    if (!in_output && line.starts_with("End testing: ")) number = -1;
    if (!in_output) RE2::FullMatch(re2::StringPiece(line.data(), line.size()), kHeading, &number);
    in_output = in_output ? !line.ends_with("<end of output>") : line == "Output:";
    parts[number].append(line).push_back('\n');
  }
  return parts;
}

XmlNode FirstOf(const FinalResults& results, std::string_view key) {
  for (const json::value& process : results.processes) {
    if (XmlNode found = XmlFromJson(ValueAt(process, key)); !found.name.empty()) return found;
  }
  return {};
}

XmlNode JunitCase(const std::string& name, const FinalResult& result) {
  XmlNode entry = XmlFromJson(ValueAt(result.record, "junit"));
  if (!entry.name.empty() && !result.excused) return entry;
  if (entry.name.empty())
    entry = {.name = "testcase",
             .attributes = {{"name", name}, {"classname", name}, {"time", "0"}}};
  std::erase_if(entry.children, [](const XmlNode& child) {
    return child.name == "failure" || child.name == "skipped";
  });
  if (result.outcome == Outcome::kPassed) {
    entry.Set("status", "run");
    return entry;
  }
  const bool failed = result.outcome == Outcome::kFailed;
  entry.Set("status", failed ? "fail" : "notrun");
  entry.children.insert(
      entry.children.begin(),
      {.name = failed ? "failure" : "skipped",
       .attributes = {
           {"message", result.excused ? "quarantined" : TextAt(result.record, "message")}}});
  return entry;
}

XmlNode DashboardTest(const std::string& name, const FinalResult& result) {
  XmlNode test = XmlFromJson(ValueAt(result.record, "dashboard"));
  if (!test.name.empty() && !result.excused) return test;
  if (test.name.empty()) {
    test = {
        .name = "Test",
        .children = {{.name = "Name", .text = name}, {.name = "FullName", .text = "./" + name}}};
  }
  test.Set("Status",
           result.outcome == Outcome::kSkipped ? "notrun" : std::string(Name(result.outcome)));
  return test;
}

}  // namespace

CtestFiles::CtestFiles(const CtestListing& listing, const CtestOptions& options)
    : listing_(listing), options_(options), testing_(listing.folder / "Testing") {
  if (auto earlier = ReadFile(Log("LastTestsFailed", Tag()), kMaxListingBytes))
    earlier_failures_ = std::move(*earlier);
}

std::string CtestFiles::Tag() const {
  if (!options_.dashboard) return "";
  return std::string(FirstLine(ReadFile(testing_ / "TAG", kMaxConfigBytes).value_or("")));
}

Path CtestFiles::Log(std::string_view name, const std::string& tag) const {
  return testing_ / "Temporary" / Format("{}{}{}.log", name, tag.empty() ? "" : "_", tag);
}

json::object CtestFiles::Collect(TestAttempt& attempt, const std::vector<int>& ended,
                                 const Path& junit) const {
  json::object process;
  if (Result<XmlNode> report = ReadXmlFile(junit)) {
    Distribute(*report, "testcase", "junit", attempt, listing_, ended);
    process["junit"] = JsonFromXml(*report);
  }
  const std::string tag = Tag();
  if (Result<XmlNode> site = ReadXmlFile(testing_ / tag / "Test.xml"); site && !tag.empty()) {
    for (XmlNode& testing : site->children) {
      Distribute(testing, "Test", "dashboard", attempt, listing_, ended);
    }
    process["dashboard"] = JsonFromXml(*site);
    process["tag"] = ReadFile(testing_ / "TAG", kMaxConfigBytes).value_or("");
  }
  std::map<int, std::string> log =
      CutLog(ReadFile(Log("LastTest", tag), kMaxListingBytes).value_or(""));
  process["logStart"] = log[0];
  process["logEnd"] = log[-1];
  for (const int number : ended) {
    if (json::object* record = attempt.Record(listing_.positions.at(number)))
      (*record)["log"] = Clip(log[number], kMaxTestIdBytes);
  }
  return process;
}

Result<> CtestFiles::WriteJunit(const FinalResults& results, Duration elapsed) const {
  if (options_.junit.empty()) return {};
  XmlNode suite = FirstOf(results, "junit");
  suite.name = "testsuite";
  if (!suite.Has("name")) suite.Set("name", "(empty)");
  std::map<std::string, int> statuses;
  for (const auto& [position, result] : results.units) {
    ++statuses[suite.children.emplace_back(
        JunitCase(listing_.units.at(position).id, result))["status"]];
  }
  suite.Set("tests", std::to_string(results.units.size()));
  suite.Set("failures", std::to_string(statuses["fail"]));
  suite.Set("disabled", std::to_string(statuses["disabled"]));
  suite.Set("skipped", std::to_string(statuses["notrun"]));
  suite.Set("time", std::to_string(Milliseconds(elapsed) / 1000));
  return WriteReport(listing_.folder / options_.junit, XmlDocument(suite, "\t"));
}

// A closer that ran no test may have no tag yet, or an old one. The file is written in any case, so
// that it is among the run's outputs.
Result<std::string> CtestFiles::ChooseTag(const FinalResults& results) const {
  static const RE2 kTag(R"((\d{8})-\d{4})");
  std::string own = Tag();
  for (const json::value& process : results.processes) {
    std::string file = TextAt(process, "tag");
    std::string day;
    if (!RE2::FullMatch(std::string(FirstLine(file)), kTag, &day)) continue;
    if (own >= day) file = ASSAY_TRY(ReadFile(testing_ / "TAG", kMaxConfigBytes));
    ASSAY_TRY(WriteReport(testing_ / "TAG", file));
    return std::string(FirstLine(file));
  }
  return own;
}

Result<> CtestFiles::WriteDashboard(const FinalResults& results, const std::string& tag) const {
  XmlNode site = FirstOf(results, "dashboard");
  const auto testing = std::ranges::find(site.children, "Testing", &XmlNode::name);
  if (testing == site.children.end()) return {};
  std::vector<XmlNode> tests;
  std::vector<XmlNode> names;
  for (const auto& [position, result] : results.units) {
    tests.push_back(DashboardTest(listing_.units.at(position).id, result));
    names.push_back({.name = "Test", .text = tests.back().Child("FullName").text});
  }
  auto list = std::ranges::find(testing->children, "TestList", &XmlNode::name);
  if (list != testing->children.end()) (list++)->children = std::move(names);
  testing->children.insert(list, tests.begin(), tests.end());
  return WriteReport(testing_ / tag / "Test.xml", XmlDocument(site, "\t"));
}

Result<> CtestFiles::WriteTesting(const FinalResults& results) const {
  if (results.processes.empty()) return {};
  const std::string tag = ASSAY_TRY(ChooseTag(results));
  ASSAY_TRY(WriteDashboard(results, tag));
  std::string log = TextAt(results.processes.front(), "logStart");
  std::string failed;
  std::string not_run;
  for (const auto& [position, result] : results.units) {
    log += TextAt(result.record, "log");
    if (result.outcome == Outcome::kPassed) continue;
    (result.outcome == Outcome::kFailed ? failed : not_run) +=
        Format("{}:{}\n", listing_.numbers.at(position), listing_.units.at(position).id);
  }
  ASSAY_TRY(WriteReport(Log("LastTest", tag), log + TextAt(results.processes.back(), "logEnd")));
  if (!not_run.empty()) ASSAY_TRY(WriteReport(Log("LastTestsDisabled", tag), not_run));
  if (failed.empty() && !earlier_failures_) {
    RemoveTree(Log("LastTestsFailed", tag));
    return {};
  }
  return WriteReport(Log("LastTestsFailed", tag), failed.empty() ? *earlier_failures_ : failed);
}

void CtestFiles::SuggestOrder(const std::vector<client::Task>& tasks) const {
  const Path file = testing_ / "Temporary" / "CTestCostData.txt";
  // Listing the tests can leave the file with no entry.
  if (!ReadFile(file, kMaxListingBytes).value_or("---").starts_with("---")) return;
  // With no earlier run, a cost has no weight in the average that CTest goes on to keep.
  std::string costs;
  for (std::size_t left = tasks.size(); const client::Task& task : tasks) {
    const std::string& name = listing_.units[task.position].id;
    if (!name.contains(' ')) costs += Format("{} 0 {}e-6\n", name, left--);
  }
  static_cast<void>(WriteReport(file, costs + "---\n"));
}

}  // namespace assay
