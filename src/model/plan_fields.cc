#include "model/plan.h"
#include "schema/table.h"

namespace assay {

schema::Table Unit::Fields() {
  using T = Unit;
  return {Stored("id", &T::id),
          Stored("file", &T::file),
          Stored("bonds", &T::affinity_keys),
          Stored("exclusive", &T::exclusive),
          Stored("reason", &T::reason),
          Stored("why", &T::why)};
}

schema::Table Listing::Fields() {
  using T = Listing;
  return {Stored("framework", &T::framework),
          Stored("dispatch", &T::dispatch),
          Stored("stopAfterFailures", &T::stop_after_failures),
          Stored("units", &T::units),
          Stored("key", &T::key),
          Stored("closes", &T::closes),
          Stored("workers", &T::workers),
          Stored("serial", &T::serial),
          Stored("ordered", &T::ordered),
          Stored("workerStart", &T::worker_start),
          Stored("splitsFiles", &T::splits_files)};
}

schema::Table PlannedUnit::Fields() {
  using T = PlannedUnit;
  return {Required("test", &T::id).StoredAs("id"),
          Optional("file", &T::file),
          Optional("occurrence", &T::occurrence),
          Stored("group", &T::group),
          Required("estimateMs", &T::estimate).StoredAs("estimate"),
          Stored("guessed", &T::guessed),
          Stored("exclusive", &T::exclusive),
          Stored("selected", &T::selected),
          Stored("reason", &T::reason),
          Stored("why", &T::why)};
}

schema::Table Plan::Fields() {
  using T = Plan;
  return {Stored("dispatch", &T::dispatch), Stored("units", &T::units)};
}

schema::Table UnitKey::Fields() {
  using T = UnitKey;
  return {Stored("id", &T::id), Stored("occurrence", &T::occurrence)};
}

}  // namespace assay
