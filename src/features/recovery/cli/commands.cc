#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/table_output.h"
#include "features/recovery/cli/view.h"
#include "features/recovery/rules/recovery.h"
#include "features/recovery/samples_table.h"
#include "features/registry.h"
#include "schema/json.h"
#include "tables/table.h"

namespace assay {
namespace {

namespace json = boost::json;

struct RecoveryOptions : CommonOptions {
  std::string file;
  std::vector<std::string> requirements;
  std::string window;
  std::string max_gap;
  std::string date_order;

  Arguments Declare() override {
    return {{"FILE", &file, "A table with a column `time`, and optionally `event`", true},
            {.spelling = "--require CONDITION",
             .target = &requirements,
             .help = "What a good sample meets; it may be repeated",
             .required = true,
             .takes_several = true},
            {"--window DURATION", &window, "For how long all must be good (60s)"},
            {"--max-gap DURATION", &max_gap,
             "A longer silence is part of no good window (three times the usual step)"},
            {"--dates ORDER", &date_order, "How to read 03/04/2026: dmy or mdy"}};
  }
};

using Rows = std::vector<const SampleRow*>;

Result<Duration> DurationOf(std::string_view flag, const std::string& text) {
  const Result<Duration> duration = ParseDuration(text);
  if (!duration) return Invalid("{}: {}", flag, duration.error().message);
  return duration;
}

// In the order of their first rows. Rows with no name count only if none has one.
std::vector<std::pair<std::string, Rows>> RowsByEvent(const SamplesTable& table) {
  const bool named =
      std::ranges::any_of(table.rows, [](const SampleRow& row) { return !row.event.empty(); });
  std::vector<std::pair<std::string, Rows>> events;
  std::map<std::string_view, std::size_t> places;
  for (const SampleRow& row : table.rows) {
    if (named && row.event.empty()) continue;
    const auto [place, is_new] = places.try_emplace(row.event, events.size());
    if (is_new) events.emplace_back(row.event, Rows());
    events[place->second].second.push_back(&row);
  }
  return events;
}

// Three times the usual step, so that two samples in a row may be missing.
Duration UsualMaxGap(const Rows& rows) {
  std::vector<double> steps;
  for (std::size_t row = 1; row < rows.size(); ++row)
    steps.push_back(Seconds(rows[row]->time - rows[row - 1]->time));
  return FromSeconds(3 * Percentile(std::move(steps), 50).value_or(0));
}

// An empty cell is a missing sample of its column, whose last value holds for as long as a gap may.
std::vector<HealthSample> SamplesOf(const Rows& rows, Duration max_gap) {
  std::vector<HealthSample> samples;
  std::vector<HealthSample> latest(rows.front()->met.size(), {.time = TimePoint::min()});
  for (const SampleRow* row : rows) {
    for (std::size_t column = 0; column < latest.size(); ++column) {
      if (const std::optional<bool> met = row->met[column]) latest[column] = {row->time, *met};
    }
    const auto [oldest, newest] = std::ranges::minmax(latest, {}, &HealthSample::time);
    if (newest.time != row->time) continue;
    const bool good = std::ranges::all_of(latest, &HealthSample::good);
    const bool known = oldest.time >= row->time - max_gap;
    if (!good || known || !samples.empty()) samples.push_back({row->time, good, known});
  }
  return samples;
}

// A service that is down may report nothing, which must not pass in silence for no degradation.
void WarnOfGaps(std::span<const HealthSample> samples, Duration max_gap, std::string_view event) {
  Duration unknown{};
  for (std::size_t at = 1; at < samples.size(); ++at) {
    const Duration step = samples[at].time - samples[at - 1].time;
    if (step > max_gap || !samples[at].whole) unknown += step;
  }
  if (unknown == Duration()) return;
  Console::Err().Line(PrintableLine(
      Format("assay: samples are missing for {}{}, which counts as neither good nor bad",
             FormatDuration(unknown), event.empty() ? "" : Format(" of {}", event))));
}

json::value TimeIn(TimeKind kind, TimePoint time) {
  if (kind == TimeKind::kSeconds) return ToJson(Seconds(time.time_since_epoch()));
  const std::string text = FormatTime(time);
  return json::string(kind == TimeKind::kTimeOfDay ? text.substr(11, 8) : text);
}

struct NamedRecovery {
  std::string event;  // Empty if the table names none.
  RecoveryInfo info;
};

json::object EventObject(const NamedRecovery& one, TimeKind kind) {
  json::object event = ToJson(one.info).as_object();
  for (const auto& [key, time] : {std::pair("start", one.info.start),
                                  {"recovered", one.info.recovered},
                                  {"confirmed", one.info.confirmed}}) {
    if (time) event[key] = TimeIn(kind, *time);
  }
  SetIfNotEmpty(event, "event", one.event);
  return event;
}

std::string TimeCell(TimeKind kind, std::optional<TimePoint> time) {
  if (!time) return "";
  return kind == TimeKind::kSeconds ? Format("{}", Seconds(time->time_since_epoch()))
                                    : std::string(TimeIn(kind, *time).as_string());
}

void PrintEvents(std::span<const NamedRecovery> events, TimeKind kind) {
  std::vector<Cells> rows = {{"event", "status", "start", "recovered", "confirmed", "took"}};
  for (const auto& [name, info] : events) {
    const bool open = info.status == RecoveryStatus::kUnrecovered;
    rows.push_back({name.empty() ? std::to_string(rows.size()) : name,
                    std::string(Name(info.status)), TimeCell(kind, info.start),
                    TimeCell(kind, info.recovered), TimeCell(kind, info.confirmed),
                    (open ? "at least " : "") + SecondsText(info.seconds_at_least)});
  }
  PrintTable(rows);
  Console::Out().Line();
}

Result<SamplesTable> ReadSamples(const RecoveryOptions& options) {
  std::vector<Threshold> thresholds;
  for (const std::string& text : options.requirements) {
    const Result<Threshold> threshold = ParseThreshold(text);
    if (!threshold) return Invalid("--require: {}", threshold.error().message);
    thresholds.push_back(*threshold);
  }
  const std::string text = ASSAY_TRY(AsInputError(ReadTableFile(options.file)));
  return ParseSamplesTable(text, options.file, thresholds,
                           ASSAY_TRY(ChoiceOf<DateOrder>("--dates", options.date_order)));
}

Result<ExitCode> MeasureRecovery(const RecoveryOptions& options) {
  RecoveryRules rules{
      .window = ASSAY_TRY(DurationOf("--window", options.window.empty() ? "60s" : options.window))};
  const SamplesTable table = ASSAY_TRY(ReadSamples(options));
  std::vector<Recovery> recoveries;
  std::vector<NamedRecovery> events;
  for (const auto& [name, rows] : RowsByEvent(table)) {
    rules.max_gap = options.max_gap.empty() ? UsualMaxGap(rows)
                                            : ASSAY_TRY(DurationOf("--max-gap", options.max_gap));
    const std::vector<HealthSample> samples = SamplesOf(rows, rules.max_gap);
    if (samples.empty()) {
      return Invalid("{}:{}: from here on, no row has a number for each requirement", options.file,
                     rows.front()->line);
    }
    WarnOfGaps(samples, rules.max_gap, name);
    for (const Recovery& recovery : name.empty() ? RecoveriesIn(samples, rules)
                                                 : std::vector{RecoveryOfEvent(samples, rules)}) {
      recoveries.push_back(recovery);
      events.push_back({name, InfoOf(recovery)});
    }
  }
  const RecoverySummary summary = Summarise(recoveries);
  if (options.json) {
    json::object answer = ToJson(summary).as_object();
    json::array& objects = answer["events"].emplace_array();
    for (const NamedRecovery& one : events) objects.push_back(EventObject(one, table.time_kind));
    PrintJson(answer);
  } else {
    PrintEvents(events, table.time_kind);
    PrintRecoverySummary(summary);
  }
  return ExitCode::kDone;
}

}  // namespace

Commands RecoveryCommands() {
  return {MakeCommand(
      "recovery", "Measure how soon any service recovered from load, from a table of its samples",
      {"samples.csv --require 'latency_ms<=200' --require 'errors<1%' --window 60s"},
      MeasureRecovery)};
}

}  // namespace assay
