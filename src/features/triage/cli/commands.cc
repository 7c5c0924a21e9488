#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "cli/table_output.h"
#include "features/registry.h"
#include "features/runs/cli/run_client.h"
#include "features/triage/cli/view.h"
#include "features/triage/descriptions.h"
#include "features/triage/failure_lines.h"
#include "features/triage/rules/clustering.h"
#include "schema/table.h"

namespace assay {
namespace {

namespace json = boost::json;

struct TriageOptions : CommonOptions {
  std::string run;
  bool describe = false;
  std::string branch;

  Arguments Declare() override {
    return {
        {"RUN", &run, "A run's id (the newest), or a file with lines of {test, message, trace}"},
        {"--describe", &describe,
         "Send masked examples to the configured model, for a description"},
        {"--main-branch NAME", &branch, "The branch to compare with (main or master)"},
        SuiteFileArgument()};
  }
};

bool NamesAFile(const std::string& word) {
  return word.contains('/') || word.ends_with(".jsonl") || word.ends_with(".json") ||
         word.ends_with(".gz") || std::filesystem::is_regular_file(word);
}

// No word is cut in two, since half of a token would escape masking.
std::string FirstWholeWords(std::string_view text, std::size_t limit) {
  if (text.size() <= limit) return std::string(text);
  return Format("{}...", text.substr(0, text.find_last_of(" \n", limit) + 1));
}

ExitCode Print(const TriageOptions& options, const TriageReport& triage,
               const json::value& as_json) {
  if (options.json) {
    PrintJson(as_json);
  } else {
    PrintTriage(Console::Out(), triage);
  }
  if (!triage.model_error.empty())
    Console::Err().Line("no word from the model: " + PrintableLine(triage.model_error));
  return ExitCode::kDone;
}

// A file's failures have no status and no history, so their JSON has fewer keys.
struct FileCluster {
  struct Test {
    std::string test;

    static schema::Table Fields() { return {Required("test", &Test::test)}; }
  };

  std::string summary;
  std::string example_test;
  std::string example_message;
  std::vector<std::size_t> members;  // Each one's place in the file.
  std::vector<Test> tests;
  std::optional<ModelDescription> model_description;

  static schema::Table Fields() {
    using T = FileCluster;
    return {Required("summary", &T::summary),
            Group("example",
                  {Required("test", &T::example_test), Required("message", &T::example_message)})
                .AlwaysWritten(),
            Required("members", &T::members), Required("tests", &T::tests),
            Optional("modelDescription", &T::model_description)};
  }
};

struct FileTriage {
  std::vector<FileCluster> clusters;
  std::string model_error;

  static schema::Table Fields() {
    using T = FileTriage;
    return {Required("clusters", &T::clusters), Optional("modelError", &T::model_error)};
  }
};

Result<ExitCode> TriageOfFile(const TriageOptions& options) {
  const Config config = options.describe ? ASSAY_TRY(TriageConfigFromEnvironment()) : Config();
  std::vector<std::size_t> lines;
  std::vector<Traits> traits;
  std::vector<Exhibit> texts;
  ASSAY_TRY(ReadFailureLines(options.run, [&](const FailureLine& line) {
    lines.push_back(line.index);
    traits.push_back(TraitsOf({.test = line.test, .message = line.message, .trace = line.trace}));
    texts.push_back(
        {.test = Clip(line.test, kMaxMessageBytes),
         .message = FirstWholeWords(line.message, kMaxMessageBytes / 2),
         .trace = options.describe ? FirstWholeWords(line.trace, kMaxMessageBytes) : ""});
  }));
  TriageReport triage;
  std::vector<Exhibit> exhibits;
  FileTriage of_file;
  for (const FailureCluster& found : ClusterFailures(traits)) {
    const Exhibit& example = texts[found.example];
    if (exhibits.size() < kMostDescribed) exhibits.push_back(example);
    TriageCluster& cluster = triage.clusters.emplace_back(TriageCluster{
        .summary = traits[found.example].summary, .example = {{example.test}, example.message}});
    FileCluster& brief =
        of_file.clusters.emplace_back(FileCluster{.summary = cluster.summary,
                                                  .example_test = example.test,
                                                  .example_message = example.message});
    for (const std::size_t member : found.members) {
      cluster.tests.push_back({texts[member].test});
      brief.members.push_back(lines[member]);
      brief.tests.push_back({texts[member].test});
    }
  }
  if (options.describe) DescribeClusters(exhibits, config, {}, triage);
  for (std::size_t at = 0; at < exhibits.size(); ++at)
    of_file.clusters[at].model_description = triage.clusters[at].model_description;
  of_file.model_error = triage.model_error;
  return Print(options, triage, ToJson(of_file));
}

Result<ExitCode> ShowTriage(const TriageOptions& options) {
  if (NamesAFile(options.run)) return TriageOfFile(options);
  const Workspace workspace = Workspace::Locate(options);
  const auto client = ASSAY_TRY(RunClient::Open(workspace));
  if (!client) {
    return Invalid("there are no runs in {}; name a file of failures, or another place with -f",
                   workspace.data.string());
  }
  const Run run = ASSAY_TRY(client->FindRun(options.run));
  if (!run.errors.empty()) {
    Console::Err().Line(Format("the run also has {}: assay runs show {}",
                               Plural(std::ssize(run.errors), "suite error"), run.id));
  }
  const TriageReport triage = ASSAY_TRY(client->Triage({run.id, options.branch, options.describe}));
  return Print(options, triage, ToJson(triage));
}

}  // namespace

Commands TriageCommands() {
  return {MakeCommand("triage", "Cluster the failures of a run, or of a file, by likely cause",
                      {"", "pytest-7f3a --describe", "failures.jsonl --json"}, ShowTriage)};
}

}  // namespace assay
