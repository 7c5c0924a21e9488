#include "store/records/schedule_store.h"

#include "model/wire.h"

namespace assay {

Result<> ScheduleStore::Put(const Schedule& schedule) {
  const Submission& submission = schedule.submission;
  return database_.Execute(
      "INSERT INTO schedules VALUES (?, ?, ?, ?) ON CONFLICT (tenant, name) DO UPDATE "
      "SET bundle = excluded.bundle, record = excluded.record",
      {submission.tenant, schedule.name, submission.source.bundle, Encode(schedule)});
}

Result<std::optional<Schedule>> ScheduleStore::Find(const std::string& tenant,
                                                    const std::string& name) {
  const auto record = ASSAY_TRY(database_.One(
      "SELECT record FROM schedules WHERE tenant = ? AND name = ?", {tenant, name}, &Row::Text));
  if (!record) return std::nullopt;
  return ASSAY_TRY(Decode<Schedule>(*record));
}

Result<std::vector<Schedule>> ScheduleStore::List(const std::string& tenant) {
  const auto records = ASSAY_TRY(database_.All(
      "SELECT record FROM schedules WHERE tenant = ?1 OR ?1 = '' ORDER BY tenant, name", {tenant},
      &Row::Text));
  std::vector<Schedule> schedules;
  schedules.reserve(records.size());
  for (const std::string& record : records)
    schedules.push_back(ASSAY_TRY(Decode<Schedule>(record)));
  return schedules;
}

Result<bool> ScheduleStore::Delete(const std::string& tenant, const std::string& name) {
  return ASSAY_TRY(database_.Change(
             "DELETE FROM schedules WHERE tenant = ? AND name = ? RETURNING 1", {tenant, name})) >
         0;
}

}  // namespace assay
