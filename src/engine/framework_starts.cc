#include "engine/framework_starts.h"

#include <algorithm>

#include "base/text.h"

namespace assay {
namespace {

bool LetsCommandGoOn(Verdict verdict) {
  return verdict == Verdict::kPassed || verdict == Verdict::kEmpty;
}

}  // namespace

void FrameworkStarts::KeepParts(const AttemptState& attempt, const Report& report) {
  for (Part part : report.parts) {
    part.attempt = attempt.record.number;
    if (attempt.sections.contains(part.section)) parts_.push_back(part);
  }
}

CloseReply FrameworkStarts::Close(AttemptState& attempt, const CloseRequest& request,
                                  bool all_listed) {
  std::vector<Section*> own;
  for (const int number : request.sections) {
    if (attempt.sections.contains(number)) own.push_back(&sections_[number]);
  }
  if (own.empty() || book_.stopping() || attempt.record.preempted || attempt.listed_other_tests)
    return {};
  attempt.asked = true;

  Closing::Situation situation{
      .attempt = attempt.record.number,
      .last_section = std::ranges::max(own, {}, &Section::number)->number,
      .more = request.more,
      .done = true,
      .partial = run_.partial,
      .wants_next = (request.more || request.start + 1 < expected_starts_) && !all_listed};
  for (Section* section : own) {
    // A sole runner's framework has stopped by itself, and nobody else can run the rest.
    if (attempts_.sole() && !section->Done()) section->halted = true;
    situation.whole &= section->halted || section->ledger.unaccounted_units() == 0;
  }
  for (const auto& section : sections_) {
    // Starts that run at once on several machines are closed together, by one runner.
    const bool comes_first = attempts_.sole() ? std::ranges::count(own, section.get()) > 0
                                              : !closing_.IsFollowed(situation.last_section) ||
                                                    std::ranges::count(own, section.get()) > 0;
    if (!comes_first || section->Done()) continue;
    situation.done = false;
    situation.work_waiting |= !section->halted && section->dispatcher.HasWorkWaiting();
  }

  CloseReply reply{.action = closing_.Decide(situation)};
  if (reply.action == CloseAction::kWait) return reply;
  run_.starts = std::max(run_.starts, request.start + 1);
  if (run_.partial && (closing_.over() || reply.action == CloseAction::kSkip))
    book_.AddNote(
        "this run is partial, so the command's gates, reports and later steps did not run");
  if (reply.action != CloseAction::kStop) Describe(own, reply);
  reply.first = closing_.IsCloser(attempt.record.number);
  return reply;
}

void FrameworkStarts::Describe(std::span<Section* const> own, CloseReply& reply) {
  Evidence start{.listed = true};
  Evidence so_far{.listed = true};
  for (const auto& section : sections_) {
    const bool is_own = std::ranges::count(own, section.get()) > 0;
    // One that still runs beside this start has no verdict yet.
    if (!section->Done()) continue;
    so_far.counts += section->ledger.counts();
    const std::int64_t owed =
        section->ledger.unaccounted_units() + (section->dispatcher.Done() ? 0 : 1);
    so_far.unaccounted_units += owed;
    if (!is_own) continue;
    start.counts += section->ledger.counts();
    start.unaccounted_units += owed;
    std::ranges::move(section->ledger.Failures(), std::back_inserter(reply.failures));
  }
  for (const SuiteError& error : run_.errors) so_far.suite_errors.push_back(error.cause);
  const Verdict verdict = Judge(so_far, run_.suite.fail_on_flaky);
  reply.passed = LetsCommandGoOn(verdict);
  reply.empty = verdict == Verdict::kEmpty;
  reply.start_passed = LetsCommandGoOn(Judge(start, run_.suite.fail_on_flaky));

  std::ranges::copy_if(parts_, std::back_inserter(reply.parts), [&](const Part& part) {
    return std::ranges::count(own, part.section, &Section::number) > 0;
  });
  if (!attempts_.sole() && run_.on_server && !run_.suite.services.empty() && run_.shards > 1)
    book_.AddNote("steps after the tests ran in one shard, and saw only that shard's services");
}

void FrameworkStarts::OnEnded(const AttemptState& attempt, const Finish& finish) {
  const bool lost_in_step = closing_.OnEnded(attempt.record.number, finish.closed);
  // A runner that was stopped may have said why already.
  if (lost_in_step && (!book_.stopping() || run_.errors.empty())) {
    book_.AddError(
        {.cause = attempt.record.cause.value_or(Cause::kPlatform),
         .message = Format("the runner that was closing the run ended after a later step had "
                           "begun, and that step may not be safe to repeat: {}",
                           book_.stopping() ? run_.stopped_because : attempt.record.message)});
  }
  if (!attempt.record.closed) return;
  for (const auto& section : sections_) {
    if (attempt.sections.contains(section->number)) continue;
    section->halted = true;
    book_.AddError(
        {.cause = Cause::kEnvironment,
         .message = Format("the command started {} in one shard and not in the one that closed "
                           "the run, so its gates did not see every test",
                           section->listing.framework)});
  }
}

bool FrameworkStarts::NeedsClosing() const {
  const auto closes = [](const auto& section) { return section->listing.closes; };
  return !closing_.over() && std::ranges::any_of(sections_, closes);
}

}  // namespace assay
