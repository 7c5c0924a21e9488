#include "formats/admission_case.h"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "formats/choices.h"
#include "formats/yaml_reading.h"
#include "model/quantity.h"

namespace assay {
namespace {

using yaml::Entry;
using yaml::Record;

constexpr std::size_t kMaxCaseBytes = 16U << 20U;

Result<double> ReadNumber(const Entry& entry, double least, double most) {
  const std::string text = ASSAY_TRY(yaml::Scalar(entry));
  const std::optional<double> number = ParseNumber(text);
  if (number && *number >= least && *number <= most) return *number;
  return entry.Refuse(Format("'{}' is not a number from {:.0f} to {:.0f}", text, least, most));
}

Result<int> ReadPriority(const Entry& entry) {
  const double number = ASSAY_TRY(ReadNumber(entry, INT32_MIN, INT32_MAX));
  if (number != std::floor(number)) return entry.Refuse("a priority is a whole number");
  return static_cast<int>(number);
}

Result<TimePoint> ReadTime(const Entry& entry) {
  return TimePoint(Duration(std::llround(ASSAY_TRY(ReadNumber(entry, 0, 1e12)) * 1e6)));
}

// A bare number counts cores, GiB or items. Amounts are kept in thousandths, and memory in MiB,
// so that the sum over a whole file cannot overflow.
Result<std::int64_t> ReadAmount(const Entry& entry, std::string_view resource) {
  const std::string text = ASSAY_TRY(yaml::Scalar(entry));
  const bool is_memory = Lowercase(resource) == "memory";
  if (is_memory && !ParseNumber(text))
    return ASSAY_TRY(entry.Locate(ParseMemoryBytes(text))) >> 20U;
  if (Lowercase(resource) == "cpu" && !ParseNumber(text)) return entry.Locate(ParseMilliCpu(text));
  return std::llround(ASSAY_TRY(ReadNumber(entry, 0, 1e9)) * (is_memory ? 1024 : 1000));
}

template <NamedEnum E>
Result<E> ReadChoice(const Entry* entry) {
  if (entry == nullptr) return E{};
  return entry->Locate(ParseChoice<E>(ASSAY_TRY(yaml::Scalar(*entry))));
}

Result<PreemptionPolicy> ReadPreemption(const Entry& entry) {
  const Record record = ASSAY_TRY(
      Record::Read(entry, {"withinClusterQueue", "reclaimWithinCohort", "borrowWithinCohort"}));
  PreemptionPolicy policy;
  policy.within_queue = ASSAY_TRY(ReadChoice<WithinQueue>(record.Find("withinClusterQueue")));
  policy.reclaim = ASSAY_TRY(ReadChoice<Reclaim>(record.Find("reclaimWithinCohort")));
  const Entry* borrowing = record.Find("borrowWithinCohort");
  if (borrowing == nullptr) return policy;

  const Record inner = ASSAY_TRY(Record::Read(*borrowing, {"policy", "maxPriorityThreshold"}));
  if (const Entry* choice = inner.Find("policy")) {
    const std::vector<std::string> choices = {"Never", "LowerPriority"};
    policy.while_borrowing =
        ASSAY_TRY(choice->Locate(Choose(ASSAY_TRY(yaml::Scalar(*choice)), choices))) != "Never";
  }
  if (const Entry* threshold = inner.Find("maxPriorityThreshold")) {
    policy.while_borrowing_up_to = ASSAY_TRY(ReadPriority(*threshold));
  }
  if (policy.while_borrowing && policy.reclaim == Reclaim::kNever) {
    return borrowing->Refuse("it needs reclaimWithinCohort to be LowerPriority or Any");
  }
  return policy;
}

Result<Quota> ReadQuota(const Entry& entry, bool in_cohort) {
  const Record record =
      ASSAY_TRY(Record::Read(entry, {"nominalQuota", "borrowingLimit", "lendingLimit"}));
  Quota quota;
  quota.nominal = ASSAY_TRY(ReadAmount(ASSAY_TRY(record.Require("nominalQuota")), entry.key));
  for (const auto& [key, limit] : {std::pair("borrowingLimit", &quota.borrowing_limit),
                                   std::pair("lendingLimit", &quota.lending_limit)}) {
    const Entry* given = record.Find(key);
    if (given == nullptr) continue;
    if (!in_cohort) return given->Refuse("only a queue with a cohort borrows or lends");
    *limit = ASSAY_TRY(ReadAmount(*given, entry.key));
  }
  if (quota.lending_limit > quota.nominal)
    return entry.Refuse("lendingLimit may not be above nominalQuota");
  return quota;
}

// A cohort is declared nowhere, so a slip in its name would quietly make another one. Kubernetes'
// rule for names leaves less room for that.
Result<std::string> ReadCohort(const Entry& entry) {
  std::string name = ASSAY_TRY(yaml::Scalar(entry));
  if (RE2::FullMatch(name, "[a-z0-9]([-.a-z0-9]*[a-z0-9])?")) return name;
  return entry.Refuse(
      Format("'{}' is not a name of lower-case letters and digits, with - or . between", name));
}

class CaseReader {
 public:
  Result<AdmissionCase> Read(const std::string& text) && {
    // The last three describe a case that is kept as a test.
    const Record root =
        ASSAY_TRY(Record::Read(ASSAY_TRY(yaml::Load(text)), {"fairSharing", "queues", "running",
                                                             "pending", "id", "why", "expected"}));
    if (const Entry* fair = root.Find("fairSharing")) {
      snapshot_.fair_sharing = ASSAY_TRY(fair->Locate(ParseFlag(ASSAY_TRY(yaml::Scalar(*fair)))));
    }
    const std::vector<Entry> queues = ASSAY_TRY(yaml::Items(ASSAY_TRY(root.Require("queues"))));
    for (const Entry& queue : queues) ASSAY_TRY(AddQueue(queue));
    if (const Entry* running = root.Find("running")) {
      const std::vector<Entry> items = ASSAY_TRY(yaml::Items(*running));
      for (const Entry& item : items) snapshot_.running.push_back(ASSAY_TRY(ReadDemand(item)));
    }
    snapshot_.waiting.push_back(ASSAY_TRY(ReadDemand(ASSAY_TRY(root.Require("pending")))));

    // Uids follow the names, so that the order of the lists breaks no tie.
    AdmissionCase read{.snapshot = std::move(snapshot_)};
    for (const auto& [name, place] : demands_) {
      const bool runs = place < read.snapshot.running.size();
      (runs ? read.snapshot.running[place] : read.snapshot.waiting.front()).uid = read.names.size();
      read.names.push_back(name);
    }
    return read;
  }

 private:
  Result<std::size_t> KindOf(const Entry& entry) {
    std::vector<std::string>& kinds = snapshot_.resources;
    const std::size_t kind = std::ranges::find(kinds, Lowercase(entry.key)) - kinds.begin();
    if (kind == kMaxResourceKinds)
      return entry.Refuse(Format("more than {} kinds of resource", kMaxResourceKinds));
    if (kind == kinds.size()) kinds.push_back(Lowercase(entry.key));
    return kind;
  }

  static Result<std::string> ReadName(const Record& record,
                                      std::map<std::string, std::size_t>& places) {
    const Entry entry = ASSAY_TRY(record.Require("name"));
    std::string name = ASSAY_TRY(yaml::Scalar(entry));
    if (!places.emplace(name, places.size()).second)
      return entry.Refuse(Format("'{}' is used twice", name));
    return name;
  }

  Result<> AddQueue(const Entry& entry) {
    const Record record =
        ASSAY_TRY(Record::Read(entry, {"name", "cohort", "quotas", "preemption", "weight"}));
    TeamQueue& queue = snapshot_.queues.emplace_back();
    queue.name = ASSAY_TRY(ReadName(record, queues_));
    if (const Entry* cohort = record.Find("cohort")) queue.cohort = ASSAY_TRY(ReadCohort(*cohort));
    if (const Entry* weight = record.Find("weight"))
      queue.weight = ASSAY_TRY(ReadNumber(*weight, 0, 1e9));
    if (const Entry* policy = record.Find("preemption"))
      queue.preemption = ASSAY_TRY(ReadPreemption(*policy));
    const auto quotas =
        ASSAY_TRY(yaml::Mapping(ASSAY_TRY(record.Require("quotas")), "{cpu: {nominalQuota: 40}}"));
    for (const Entry& quota : quotas) {
      const std::size_t kind = ASSAY_TRY(KindOf(quota));
      queue.quotas[kind] = ASSAY_TRY(ReadQuota(quota, !queue.cohort.empty()));
    }
    return {};
  }

  Result<Demand> ReadDemand(const Entry& entry) {
    const Record record = ASSAY_TRY(
        Record::Read(entry, {"name", "queue", "priority", "requests", "createdAt", "admittedAt"}));
    ASSAY_TRY(ReadName(record, demands_));
    const Entry named = ASSAY_TRY(record.Require("queue"));
    const auto queue = queues_.find(ASSAY_TRY(yaml::Scalar(named)));
    if (queue == queues_.end())
      return named.Refuse(Format("no queue is called '{}'", named.value.Scalar()));

    Demand demand{.queue = static_cast<std::uint32_t>(queue->second)};
    if (const Entry* priority = record.Find("priority"))
      demand.priority = ASSAY_TRY(ReadPriority(*priority));
    if (const Entry* created = record.Find("createdAt"))
      demand.created = ASSAY_TRY(ReadTime(*created));
    if (const Entry* admitted = record.Find("admittedAt"))
      demand.admitted = ASSAY_TRY(ReadTime(*admitted));
    const auto requests =
        ASSAY_TRY(yaml::Mapping(ASSAY_TRY(record.Require("requests")), "{cpu: 8}"));
    for (const Entry& request : requests) {
      const std::size_t kind = ASSAY_TRY(KindOf(request));
      demand.per_shard[kind] = ASSAY_TRY(ReadAmount(request, request.key));
    }
    return demand;
  }

  QuotaSnapshot snapshot_;
  std::map<std::string, std::size_t> queues_;  // Each name's place in the file.
  std::map<std::string, std::size_t> demands_;
};

}  // namespace

Result<AdmissionCase> ReadAdmissionCase(const Path& path) {
  auto read = CaseReader().Read(ASSAY_TRY(ReadFile(path, kMaxCaseBytes)));
  if (!read) return Invalid("{}:{}", path.string(), read.error().message);
  return read;
}

}  // namespace assay
