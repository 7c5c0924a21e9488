#include "features/reuse/rules/account.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "schema/table.h"

namespace assay {
namespace {

using TimeByFile = std::map<std::string_view, Duration>;

// A reason is worded for one file.
std::string OfSeveral(std::string_view why) {
  if (why.starts_with("it ")) return Format("each{}", why.substr(2));
  return why.starts_with("its ") ? Format("each one's{}", why.substr(3)) : std::string(why);
}

ReuseAccount::Reason ReasonFor(RunReason kind, std::string_view why, const TimeByFile& files) {
  ReuseAccount::Reason reason{.kind = kind,
                              .why = files.size() > 1 ? OfSeveral(why) : std::string(why),
                              .file_count = std::ssize(files)};
  std::vector<std::pair<std::string_view, Duration>> longest(files.begin(), files.end());
  std::ranges::stable_sort(longest, std::greater<>(), &decltype(longest)::value_type::second);
  for (const auto& [file, took] : longest) {
    reason.took += took;
    if (reason.files.size() < kMostFilesForAReason) reason.files.emplace_back(file);
  }
  return reason;
}

bool NamesVariable(const ReuseAccount::Reason& reason) {
  return reason.why.starts_with("the variable") || reason.why.starts_with("the suite's variable");
}

std::string AdviceOn(const std::vector<ReuseAccount::Reason>& reasons) {
  const auto commonest = std::ranges::find_if(reasons, [](const ReuseAccount::Reason& reason) {
    return reason.kind == RunReason::kSurroundings || reason.kind == RunReason::kUnseen ||
           reason.why.starts_with('/') || NamesVariable(reason);
  });
  if (commonest == reasons.end()) return "";
  return Format("{} ran only because {}{}", Plural(commonest->file_count, "file"), commonest->why,
                NamesVariable(*commonest)
                    ? "; a variable that no test depends on belongs in `reuse.ignoreEnv`"
                    : "");
}

}  // namespace

schema::Table ReuseAccount::Reason::Fields() {
  using T = Reason;
  return {Required("kind", &T::kind), Required("why", &T::why),
          Required("fileCount", &T::file_count),
          Required("files", &T::files).Doc("The longest first, up to 1,000."),
          Required("durationMs", &T::took)};
}

schema::Table ReuseAccount::Fields() {
  using T = ReuseAccount;
  return {"ReuseAccount",
          {Required("reusedTests", &T::tests), Flattened(&T::outcome),
           Required("reusedFiles", &T::files_reused), Required("filesRun", &T::files_run),
           Required("reasons", &T::reasons)
               .Doc("Why files ran, with the commonest reason first, up to 200."),
           Optional("advice", &T::advice)
               .Doc("Names what most often defeated reuse, apart from changes to the code.")}};
}

std::optional<ReuseAccount> AccountForReuse(const RunRecord& record) {
  const std::vector<PlannedUnit>& units = record.plan.units;
  const auto is_undecided = [](const PlannedUnit& unit) {
    return unit.reason == RunReason::kUndecided;
  };
  if (std::ranges::all_of(units, is_undecided)) return std::nullopt;
  std::vector<Duration> took(units.size());
  std::vector<bool> ran(units.size());
  for (const TestResult& result : record.results) {
    took[result.unit] += result.duration;
    ran[result.unit] = ran[result.unit] || result.reused_from.empty();
  }

  std::map<std::pair<RunReason, std::string_view>, TimeByFile> by_reason;
  std::set<std::string_view> reused;
  for (std::size_t index = 0; index < units.size(); ++index) {
    const PlannedUnit& unit = units[index];
    const std::string_view file = unit.file.empty() ? unit.id : unit.file;
    if (!unit.selected || is_undecided(unit)) continue;
    if (unit.reason != RunReason::kReused) {
      by_reason[{unit.reason, unit.why}][file] += took[index];
    } else if (ran[index]) {
      by_reason[{RunReason::kNew, "the runner that had its earlier results was lost"}][file] +=
          took[index];
    } else {
      reused.insert(file);
    }
  }

  ReuseAccount account{.tests = record.run.counts.reused,
                       .outcome = record.run.reuse,
                       .files_reused = std::ssize(reused)};
  for (const auto& [key, files] : by_reason) {
    account.reasons.push_back(ReasonFor(key.first, key.second, files));
    account.files_run += std::ssize(files);
  }
  std::ranges::stable_sort(
      account.reasons, std::greater<>(),
      [](const ReuseAccount::Reason& reason) { return std::pair(reason.file_count, reason.took); });
  account.advice = AdviceOn(account.reasons);
  account.reasons.resize(std::min(account.reasons.size(), kMostReasonsShown));
  return account;
}

}  // namespace assay
