#include "engine/run_book.h"

#include <algorithm>

#include "base/clock_jumps.h"
#include "base/text.h"

namespace assay {

void RunBook::Record(journal::Event event, TimePoint now) {
  last_step_ = std::max(last_step_, now);
  if (!replaying_) AppendToJournal(EncodeEntry({now, std::move(event)}));
}

// JSON holds no bare newline, so one ends each entry.
void RunBook::AppendToJournal(std::string_view line) {
  changes_.journal.append(line) += '\n';
  changed_ = true;
}

// Every shard meets the same import error, so equal ones are kept once.
void RunBook::AddError(SuiteError error) {
  const bool known = std::ranges::any_of(run_.errors, [&](const SuiteError& other) {
    return other.message == error.message && other.cause == error.cause;
  });
  const bool first_of_its_cause =
      std::ranges::count(run_.errors, error.cause, &SuiteError::cause) == 0;
  if (known || (run_.errors.size() >= kMaxSuiteErrors && !first_of_its_cause)) return;
  run_.errors.push_back(std::move(error));
  changed_ = true;
}

void RunBook::AddNote(std::string note) {
  if (std::ranges::count(run_.notes, note) > 0 || run_.notes.size() >= kMaxSuiteErrors) return;
  run_.notes.push_back(std::move(note));
  changed_ = true;
}

void RunBook::SetWaiting(std::string reason, int position) {
  changed_ |= reason != run_.waiting_for || position != run_.position;
  run_.waiting_for = std::move(reason);
  run_.position = position;
}

void RunBook::Halt(std::string reason) {
  if (stopping()) return;
  run_.stopped_because = std::move(reason);
  changed_ = true;
}

// A live one may change again in this step, and amendments are stored last.
void RunBook::Amend(const AttemptState& attempt) {
  (attempt.record.ended ? changes_.amended : changes_.attempts).push_back(attempt.record);
}

void RunBook::KeepLog(AttemptState& attempt, std::string text) {
  // A runner keeps to the cap by itself. This is for test code that borrows its token.
  if (text.empty() || std::cmp_greater(attempt.log_bytes, 2 * kMaxShardLogBytes)) return;
  const std::int64_t offset =
      std::exchange(attempt.log_bytes, attempt.log_bytes + std::ssize(text));
  changes_.logs.push_back(
      {.shard_attempt = attempt.record.number, .offset = offset, .text = std::move(text)});
}

void RunBook::MoveTimes(Duration by) {
  if (!replaying_) AppendToJournal(Format("{}{}", kTimesMoved, by.count()));
  for (TimePoint* time : {&run_.submitted, &last_step_}) *time += by;
  for (auto* time : {&run_.admitted, &run_.first_result}) {
    if (*time) **time += by;
  }
  if (std::chrono::abs(by) < ClockJumpDetector::kLeastJump) return;
  AddNote(Format("the clock jumped {} by {} during this run, so its times are by the new clock",
                 by > Duration() ? "forward" : "back", FormatDuration(std::chrono::abs(by))));
}

std::optional<RunChanges> RunBook::TakeChanges() {
  if (!std::exchange(changed_, false)) return std::nullopt;
  return std::exchange(changes_, {});
}

void RunBook::DropChanges() {
  changes_ = {};
  changed_ = false;
}

}  // namespace assay
