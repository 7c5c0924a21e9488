// What many runs say together: suites, slow tests, indicators and cost.

#include <algorithm>
#include <map>

#include "api/call.h"
#include "api/common_fields.h"
#include "features/indicators/fact_store.h"
#include "features/indicators/rules/indicators.h"
#include "features/registry.h"
#include "features/runs/rules/slow_test.h"

namespace assay {
namespace {

using std::chrono::days;

struct WindowQuery : TenantQuery {
  std::string window = "14d";

  static schema::Table Fields() {
    using T = WindowQuery;
    return {Inherited<T, TenantQuery>(), WindowParameter(&T::window)};
  }
};

struct SuitesQuery : WindowQuery {
  std::string repository;

  static schema::Table Fields() {
    using T = SuitesQuery;
    return {Inherited<T, WindowQuery>(), RepositoryParameter(&T::repository)};
  }
};

struct IndicatorsQuery : SuitesQuery {
  std::string suite;

  static schema::Table Fields() {
    using T = IndicatorsQuery;
    return {Inherited<T, SuitesQuery>(), Optional("suite", &T::suite, Line())};
  }
};

struct SlowestQuery : SuiteInPath {
  std::int64_t limit = 20;

  static schema::Table Fields() {
    using T = SlowestQuery;
    return {Inherited<T, SuiteInPath>(), LimitParameter(&T::limit, 1000)};
  }
};

struct SuiteSummary : Indicators {
  std::string tenant;
  std::string repository;
  std::string suite;

  static schema::Table Fields() {
    using T = SuiteSummary;
    return {"SuiteSummary",
            {Inherited<T, Indicators>(), Required("tenant", &T::tenant),
             Optional("repository", &T::repository), Required("suite", &T::suite),
             Computed("lastEndedAt", [](const T& sums) { return sums.last_ended; })}};
  }
};

struct DayIndicators : Indicators {
  std::string day;

  static schema::Table Fields() {
    using T = DayIndicators;
    return {Inherited<T, Indicators>(), Required("day", &T::day)};
  }
};

struct IndicatorReport {
  TimePoint since;
  Indicators overall;
  std::vector<DayIndicators> by_day;

  static schema::Table Fields() {
    using T = IndicatorReport;
    return {Required("since", &T::since), Required("overall", &T::overall),
            Required("days", &T::by_day)};
  }
};

struct TenantCost {
  std::string tenant;
  std::string cluster;
  std::int64_t runs = 0;
  double cpu_hours = 0;
  double gib_hours = 0;
  std::optional<double> cost;

  static schema::Table Fields() {
    using T = TenantCost;
    return {Required("tenant", &T::tenant),
            Required("cluster", &T::cluster),
            Required("runs", &T::runs),
            Required("cpuHours", &T::cpu_hours),
            Required("memoryGiBHours", &T::gib_hours),
            Required("cost", &T::cost).Doc("Null where the cluster has no `prices`.")};
  }
};

struct CostReport {
  TimePoint since;
  std::string currency;
  std::vector<TenantCost> costs;

  static schema::Table Fields() {
    using T = CostReport;
    return {Required("since", &T::since), Required("currency", &T::currency),
            Required("costs", &T::costs)};
  }
};

using SuiteList = Listed<"suites", SuiteSummary>;
using SlowTestList = Listed<"tests", SlowTest>;

// Sums are over whole days, so that a day's figure does not change with the time of asking.
Result<TimePoint> FirstDay(const Call& call, const WindowQuery& query) {
  constexpr days kLongest(3660);
  const TimePoint start = ASSAY_TRY(call.WindowStart(query.window));
  if (call.now - start > kLongest) return Invalid("window: the most is {}", FormatAge(kLongest));
  return std::chrono::floor<days>(start);
}

Result<SuiteList> ListSuites(const Call& call, const SuitesQuery& query) {
  const std::string tenant = ASSAY_TRY(call.TenantsToList(query.tenant));
  const std::optional<std::string> repository = RepositoryFilter(query.repository);
  const TimePoint since = ASSAY_TRY(FirstDay(call, query));
  std::map<SuiteId, Indicators> suites;
  ASSAY_TRY(FactStore(call.store.database()).ForRuns(tenant, since, [&](const RunFacts& run) {
    if (!repository || run.repository == repository)
      suites[{run.tenant, run.repository, run.suite}].Add(run);
  }));
  SuiteList list;
  for (auto& [id, sums] : suites)
    list.items.push_back({std::move(sums), id.tenant, id.repository, id.name});
  return list;
}

Result<IndicatorReport> GetIndicators(const Call& call, const IndicatorsQuery& query) {
  const std::string tenant = ASSAY_TRY(call.TenantsToList(query.tenant));
  const std::optional<std::string> repository = RepositoryFilter(query.repository);
  IndicatorReport report{ASSAY_TRY(FirstDay(call, query))};
  std::map<TimePoint, Indicators> by_day;
  for (TimePoint day = report.since; day <= call.now; day += days(1)) by_day.try_emplace(day);
  ASSAY_TRY(
      FactStore(call.store.database()).ForRuns(tenant, report.since, [&](const RunFacts& run) {
        if ((!query.suite.empty() && run.suite != query.suite) ||
            (repository && run.repository != repository))
          return;
        report.overall.Add(run);
        by_day[std::chrono::floor<days>(run.ended)].Add(run);
      }));
  for (auto& [day, sums] : by_day)
    report.by_day.push_back({std::move(sums), FormatTime(day).substr(0, 10)});
  return report;
}

Result<CostReport> ListCosts(const Call& call, const WindowQuery& query) {
  constexpr double kHour = 3600;
  const std::string tenant = ASSAY_TRY(call.TenantsToList(query.tenant));
  CostReport report{ASSAY_TRY(FirstDay(call, query)), call.config.currency};
  for (const Usage& used :
       ASSAY_TRY(FactStore(call.store.database()).UsageSince(tenant, report.since))) {
    TenantCost one{used.tenant, used.cluster, used.runs,
                   static_cast<double>(used.milli_cpu_seconds) / 1000 / kHour,
                   static_cast<double>(used.mib_seconds) / 1024 / kHour};
    if (const Cluster* cluster = call.config.FindCluster(used.cluster);
        cluster != nullptr && cluster->prices)
      one.cost =
          (one.cpu_hours * cluster->prices->cpu_hour) + (one.gib_hours * cluster->prices->gib_hour);
    report.costs.push_back(std::move(one));
  }
  return report;
}

Result<SlowTestList> ListSlowest(const Call& call, const SlowestQuery& query) {
  History history = ASSAY_TRY(call.store.GetHistory(ASSAY_TRY(call.FindSuite(query.id()))));
  std::vector<std::pair<Duration, std::string_view>> units;
  units.reserve(history.size());
  for (auto& [unit, samples] : history)
    units.emplace_back(-Percentile(samples, 50).value_or(Duration()), unit);
  const auto last = units.begin() + std::min(query.limit, std::ssize(units));
  std::ranges::partial_sort(units, last);
  SlowTestList list;
  for (const auto& [negated, unit] : std::span(units.begin(), last))
    list.items.push_back({std::string(unit), -negated});
  return list;
}

}  // namespace

Routes IndicatorRoutes() {
  return {
      MakeRoute(ListSuites, "listSuites", "GET /v1/suites", Role::kViewer,
                "Each suite's indicators, over the runs that ended in a window",
                {.answer = "By tenant and name."}),
      MakeRoute(ListSlowest, "listSlowest", "GET /v1/suites/{suite}/slowest", Role::kViewer,
                "The suite's units that take longest, by the median of their last durations",
                {.answer = "The slowest first."}),
      MakeRoute(GetIndicators, "getIndicators", "GET /v1/indicators", Role::kViewer,
                "The platform's indicators by day, over the runs that ended in a window",
                {.answer = "Each day in UTC, oldest first. The window starts with a whole day."}),
      MakeRoute(
          ListCosts, "listCosts", "GET /v1/costs", Role::kViewer,
          "What each tenant's shards reserved on each cluster, in the runs that ended in a window",
          {.answer = "By tenant and cluster."})};
}

}  // namespace assay
