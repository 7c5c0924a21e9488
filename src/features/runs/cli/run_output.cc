#include "features/runs/cli/run_output.h"

#include <set>
#include <thread>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/runs/cli/wording.h"
#include "features/runs/rules/views.h"
#include "model/artifact.h"
#include "schema/json.h"

namespace assay {
namespace {

// Whether to look again, once the reader has what there was.
bool KeepFollowing(const Run& run, const FollowOptions& options) {
  if (!options.follow || run.verdict || !Console::Out().Flush()) return false;
  std::this_thread::sleep_for(250ms);
  return true;
}

// An empty heading goes on from the last one.
void PrintOutput(const LogOptions& options, std::string_view heading, boost::json::object about,
                 std::string_view output) {
  const Console out = Console::Out();
  if (options.json) {
    about["output"] = output;
    PrintJson(about);
    return;
  }
  if (!heading.empty()) out.Line(out.Paint(Style::kBold, Format("--- {} ---", heading)));
  out.Block(output, 0);
}

Result<> PrintTestOutput(RunClient& client, const Run& run, const LogOptions& options) {
  const RunRecord record = ASSAY_TRY(client.Record(run.id, {}, false));
  bool found = false;
  for (const TestResult& result : record.results) {
    if (result.test != options.test || !result.cause) continue;
    found = true;
    const std::string output = ASSAY_TRY(client.Output(run.id, result.sequence));
    PrintOutput(options,
                Format("{}, attempt {}", TestLabel(result.test, result.occurrence), result.attempt),
                {{"test", result.test}, {"attempt", result.attempt}, {"message", result.message}},
                output.empty() ? result.message : output);
  }
  if (found) return {};
  return Invalid("run {} has no failure of a test '{}'; only failed tests keep their own output",
                 run.id, options.test);
}

Result<> PrintShardOutput(RunClient& client, const Run& run, const LogOptions& options) {
  if (options.shard >= run.shards && (run.verdict || !options.follow))
    return Invalid("--shard: run {} has shards 0 to {}", run.id, run.shards - 1);
  std::map<int, std::int64_t> printed;  // Bytes, by attempt.
  std::set<int> finished;
  int last_shown = 0;
  while (true) {
    const RunRecord record = ASSAY_TRY(client.Record(run.id, {.limit = 0}, false));
    for (const ShardAttempt& attempt : record.attempts) {
      if ((!attempt.sole && options.shard.value_or(attempt.shard) != attempt.shard) ||
          finished.contains(attempt.number))
        continue;
      if (attempt.ended) finished.insert(attempt.number);
      const std::string more =
          ASSAY_TRY(client.Log(record.run, attempt.number, printed[attempt.number]));
      if (more.empty() && options.follow) continue;
      printed[attempt.number] += std::ssize(more);
      const bool goes_on = std::exchange(last_shown, attempt.number) == attempt.number;
      PrintOutput(options,
                  goes_on ? "" : Format("shard {}, try {}", attempt.shard, attempt.shard_try),
                  {{"shardIndex", attempt.shard}, {"try", attempt.shard_try}}, more);
    }
    if (!KeepFollowing(record.run, options)) return {};
  }
}

}  // namespace

Result<> PrintEvents(RunClient& client, const Run& run, const FollowOptions& options) {
  const Console out = Console::Out();
  for (std::int64_t last = 0;;) {
    const RunRecord news = ASSAY_TRY(client.Record(run.id, {.after = last}, false));
    for (const TestResult& result : news.results) {
      out.Line(ResultEventJson(run.id, result));
      last = result.sequence;
    }
    if (!KeepFollowing(news.run, options)) return {};
  }
}

Result<> PrintLogs(RunClient& client, const Run& run, const LogOptions& options) {
  if (options.test.empty()) return PrintShardOutput(client, run, options);
  if (options.shard || options.follow) return Invalid("--test excludes --shard and --follow");
  return PrintTestOutput(client, run, options);
}

Result<> PrintArtifacts(RunClient& client, const Run& run, const ArtifactOptions& options) {
  const std::vector<ArtifactInfo> files = ASSAY_TRY(client.Artifacts(run));
  const std::vector<std::string> columns = {"shardAttempt", "bytes",
                                            options.save_to.empty() ? "name" : "savedAs"};
  boost::json::array items;
  for (const ArtifactInfo& file : files) {
    boost::json::object& item = items.emplace_back(ToJson(file)).get_object();
    if (options.save_to.empty()) continue;
    if (!IsArtifactName(file.name))
      return Invalid("the artifact '{}' would be saved outside the folder", file.name);
    const Path path = Path(options.save_to) / std::to_string(file.shard_attempt) / file.name;
    ASSAY_TRY(MakeFolder(path.parent_path()));
    ASSAY_TRY(client.SaveArtifact(run, file, path));
    item["savedAs"] = path.string();
  }
  PrintItems(items, columns, options.json);
  return {};
}

}  // namespace assay
