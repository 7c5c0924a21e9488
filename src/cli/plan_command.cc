#include <boost/json/serialize.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/wording.h"
#include "control/planning.h"
#include "control/rehearsal.h"
#include "formats/durations_table.h"

namespace assay {
namespace {

namespace json = boost::json;

Result<std::vector<DurationRow>> ReadRows(const std::string& file) {
  auto rows = ReadDurationsTable(file);
  if (!rows) return Invalid("{}", rows.error().message);
  return rows;
}

std::string PlanJson(const Plan& plan, const Rehearsal& rehearsal, std::int64_t guessed) {
  json::array shards;
  for (const Rehearsal::Shard& shard : rehearsal.shards) {
    json::array tests;
    for (const UnitIndex unit : shard.units) tests.emplace_back(plan.units[unit].id);
    shards.push_back(json::object{{"tests", std::move(tests)}, {"seconds", Seconds(shard.busy)}});
  }
  return json::serialize(json::object{{"shards", std::move(shards)},
                                      {"makespanSeconds", Seconds(rehearsal.makespan)},
                                      {"lowerBoundSeconds", Seconds(rehearsal.lower_bound)},
                                      {"guessedDurations", guessed}});
}

void PrintPlan(const Plan& plan, const Rehearsal& rehearsal, std::int64_t guessed) {
  const Console out = Console::Out();
  out.Line("shard    tests      time  starts with");
  for (int index = 0; const Rehearsal::Shard& shard : rehearsal.shards) {
    out.Line(Format("{:>5}{:>9}{:>10}  {}", index++, Grouped(std::ssize(shard.units)),
                    FormatDuration(shard.busy),
                    shard.units.empty() ? "-" : TestLabel(plan.units[shard.units.front()].id, 1)));
  }
  const bool instant = rehearsal.lower_bound == Duration();
  out.Line(Format("\n{} in {}: {:.3f} times the lower bound of {}; {} guessed",
                  Plural(std::ssize(plan.units), "test"), FormatDuration(rehearsal.makespan),
                  instant ? 1 : Seconds(rehearsal.makespan) / Seconds(rehearsal.lower_bound),
                  FormatDuration(rehearsal.lower_bound), Plural(guessed, "duration")));
}

}  // namespace

Result<ExitCode> PlanCommand(const Options& options) {
  std::vector<DurationRow> rows = ASSAY_TRY(ReadRows(options.durations_file));
  History history;
  for (const DurationRow& row : rows) history[row.test].push_back(row.duration);
  const bool has_actual = !options.actual_file.empty();
  if (has_actual) rows = ASSAY_TRY(ReadRows(options.actual_file));
  if (rows.empty())
    return Invalid("{} has no tests", has_actual ? options.actual_file : options.durations_file);

  Listing listing;
  std::vector<Duration> actual;
  for (DurationRow& row : rows) {
    listing.units.push_back({.id = std::move(row.test)});
    actual.push_back(row.duration);
  }
  const Plan plan = MakePlan(listing, SplitBy::kTest, history);
  const Rehearsal rehearsal = Rehearse(plan, actual, options.shards);
  const std::int64_t guessed = std::ranges::count_if(plan.units, &PlannedUnit::guessed);
  if (options.json) {
    Console::Out().Line(PlanJson(plan, rehearsal, guessed));
  } else {
    PrintPlan(plan, rehearsal, guessed);
  }
  return ExitCode::kDone;
}

}  // namespace assay
