#include "runner/reuse/command_reuse.h"

namespace assay::reuse {

StartReuse::Options CommandReuse::Options() const {
  const Attempt& attempt = session_->attempt();
  const Environment& environment = attempt.site.environment();
  std::vector<std::string> arguments = attempt.claim.suite.command.Argv();
  const Path program = FindProgram(arguments.front(), environment, ".").value_or("");
  return {.execution = {.program = program,
                        .arguments = std::move(arguments),
                        .variables = environment,
                        .folder = std::filesystem::current_path()}};
}

bool CommandReuse::HasEntry(Listing listing, UnitIndex unit) const {
  if (session_ == nullptr || session_->pack().entries.empty()) return false;
  StartReuse(*session_, Options()).Decide(listing, {}, {});
  const RunReason reason = listing.units.at(unit).reason;
  return reason == RunReason::kReused || reason == RunReason::kAudit;
}

void CommandReuse::Decide(Listing& listing) {
  if (session_ == nullptr) return;
  start_.emplace(*session_, Options());
  listing_ =
      start_->Decide(listing, {.number = 1, .listed_at = has_started_ ? 0 : start_->Now()}, {});
  for (Unit& unit : listing.units) {
    if (!has_started_ || unit.reason != RunReason::kReused) continue;
    unit.reason = RunReason::kUnseen;
    unit.why = "the command had started; `framework: command` lets each shard be reused by itself";
  }
}

Result<> CommandReuse::Report(std::span<const UnitIndex> plan_index) {
  if (listing_ == nullptr || !start_) return {};
  ASSAY_TRY(start_->Accept(*listing_));
  const Attempt& attempt = session_->attempt();
  for (ReusedEntry& reused : listing_->reused) {
    ReportResults(attempt, reused, plan_index);
    attempt.uplink.Add([&](assay::Report& report) {
      for (const UnitIndex unit : reused.units) report.accounted.push_back(plan_index[unit]);
    });
  }
  return {};
}

void CommandReuse::OnRepeat(UnitIndex unit) {
  if (listing_ == nullptr) return;
  listing_->units[unit].troubled = true;
  retries_.insert(unit);
}

void CommandReuse::OnResult(UnitIndex unit, const Observation& result) {
  if (listing_ != nullptr) listing_->OnResult(unit, result);
}

void CommandReuse::OnDone(UnitIndex unit, pid_t process) {
  if (listing_ == nullptr || !start_) return;
  listing_->OnProcess(unit, process, true);
  listing_->units[unit].done_at = start_->Now();
}

void CommandReuse::Record() {
  if (listing_ == nullptr || !start_) return;
  start_->Record();
  // A retry has a runner of its own, so a failure of one is the second.
  std::vector<UnitIndex> failures;
  for (const UnitIndex unit : retries_) {
    if (listing_->units[unit].failed) failures.push_back(unit);
  }
  start_->Judge(*listing_, failures);
}

}  // namespace assay::reuse
