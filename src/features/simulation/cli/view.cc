#include "features/simulation/cli/view.h"

#include "base/text.h"
#include "cli/console.h"
#include "features/recovery/cli/view.h"
#include "schema/serialize.h"

namespace assay {
namespace {

namespace json = boost::json;

json::object SpreadsObject(const std::map<Urgency, Spread>& spreads) {
  json::object object;
  for (const auto& [urgency, spread] : spreads) {
    object[Name(urgency)] = {{"meanSeconds", ToJson(spread.mean)},
                             {"p50Seconds", ToJson(spread.median)},
                             {"p95Seconds", ToJson(spread.p95)}};
  }
  return object;
}

std::string Against(double value, double first) {
  return first > 0 ? Format("{:.2f}", value / first) : "-";
}

std::string CommonestDiagnosis(const VariantOutcome& outcome) {
  constexpr std::array kWords = {"came late", "too little", "not the problem"};
  if (outcome.diagnoses.empty()) return "-";
  const auto most =
      std::ranges::max_element(outcome.diagnoses, {}, [](const auto& one) { return one.second; });
  return kWords.at(std::to_underlying(most->first));
}

}  // namespace

json::object ComparisonObject(std::span<const VariantOutcome> outcomes) {
  json::array variants;
  for (const VariantOutcome& outcome : outcomes) {
    json::array degraded;
    for (const double seconds : outcome.degraded_seconds) degraded.push_back(ToJson(seconds));
    json::object diagnoses;
    for (const auto& [diagnosis, events] : outcome.diagnoses) diagnoses[Name(diagnosis)] = events;
    variants.push_back({{"name", outcome.name},
                        {"seeds", degraded.size()},
                        {"runs", ToJson(outcome.runs)},
                        {"unfinishedRuns", ToJson(outcome.unfinished_runs)},
                        {"affectedRuns", ToJson(outcome.affected_runs)},
                        {"waits", SpreadsObject(outcome.waits)},
                        {"makespans", SpreadsObject(outcome.makespans)},
                        {"nodeHours", ToJson(outcome.node_hours)},
                        {"cost", ToJson(outcome.cost)},
                        {"peakNodes", ToJson(outcome.peak_nodes)},
                        {"meanDegradedSeconds", ToJson(Mean(outcome.degraded_seconds))},
                        {"degradedSecondsBySeed", degraded},
                        {"recovery", ToJson(outcome.recovery)},
                        {"diagnoses", std::move(diagnoses)}});
  }
  return {{"variants", std::move(variants)}};
}

std::vector<ComparisonTable> ComparisonTables(std::span<const VariantOutcome> outcomes) {
  const VariantOutcome& first = outcomes.front();
  ComparisonTable trade{Format("Means over {}, with each ratio to the first row",
                               Plural(std::ssize(first.degraded_seconds), "seed")),
                        {{"variant", "degraded", "ratio", "node-hours", "ratio", "cost",
                          "runs affected", "unfinished"}}};
  ComparisonTable recovery{
      "Recovery, for each load event",
      {{"variant", "events", "no degradation", "unrecovered", "mean", "p50", "p95", "capacity"}}};
  std::map<Urgency, ComparisonTable> waits;
  for (const VariantOutcome& one : outcomes) {
    const double degraded = Mean(one.degraded_seconds).value_or(0);
    trade.rows.push_back({one.name, SecondsText(degraded),
                          Against(degraded, Mean(first.degraded_seconds).value_or(0)),
                          Format("{:.1f}", one.node_hours),
                          Against(one.node_hours, first.node_hours),
                          one.cost > 0 ? Format("{:.2f}", one.cost) : "-",
                          Format("{:.1f} of {:.0f}", one.affected_runs, one.runs),
                          Format("{:.1f}", one.unfinished_runs)});
    recovery.rows.push_back({one.name, std::to_string(one.recovery.events),
                             ShareText(one.recovery.no_degradation_share),
                             ShareText(one.recovery.unrecovered_share),
                             SecondsText(one.recovery.mean), SecondsText(one.recovery.median),
                             SecondsText(one.recovery.p95), CommonestDiagnosis(one)});
    for (const auto& [urgency, wait] : one.waits) {
      const Spread whole = one.makespans.contains(urgency) ? one.makespans.at(urgency) : Spread();
      waits.try_emplace(
          urgency,
          ComparisonTable{Format("Runs of the urgency {}", Name(urgency)),
                          {{"variant", "mean wait", "p95 wait", "mean makespan", "p95 makespan"}}});
      waits[urgency].rows.push_back({one.name, SecondsText(wait.mean), SecondsText(wait.p95),
                                     SecondsText(whole.mean), SecondsText(whole.p95)});
    }
  }
  std::vector<ComparisonTable> tables = {trade, recovery};
  for (auto& [urgency, table] : waits) tables.push_back(std::move(table));
  return tables;
}

void PrintComparison(std::span<const VariantOutcome> outcomes) {
  const Console out = Console::Out();
  for (bool first = true; const ComparisonTable& table : ComparisonTables(outcomes)) {
    if (!std::exchange(first, false)) out.Line();
    out.Line(out.Paint(Style::kBold, table.title));
    PrintTable(table.rows);
  }
}

}  // namespace assay
