#include "cli/progress_view.h"

#include "base/text.h"
#include "cli/wording.h"

namespace assay {
namespace {

constexpr Duration kPlainLineEvery = 10s;
constexpr std::int64_t kFailuresAnnounced = 50;

std::string StatusLine(const RunState& state, TimePoint now, std::size_t bar_width) {
  const Run& run = state.run();
  const Progress progress = state.GetProgress(now);
  const std::string elapsed = FormatDuration(now - run.submitted);
  if (progress.live_shards == 0 && !run.waiting_for.empty()) {
    return Format("{} {} waiting for {}", run.id, elapsed, run.waiting_for);
  }
  if (!run.listed()) return Format("{} {} starting and listing tests", run.id, elapsed);

  const std::size_t filled =
      bar_width * progress.units_done / std::max<std::int64_t>(run.planned_units, 1);
  std::string line = run.id + " ";
  if (bar_width > 0) line += Format("[{:=<{}}{:{}}] ", "", filled, "", bar_width - filled);
  line += Format("{}/{} in {}", Grouped(progress.units_done), Grouped(run.planned_units), elapsed);
  if (progress.expected_end && *progress.expected_end > now)
    line += Format(", about {} left", FormatDuration(*progress.expected_end - now));
  if (run.counts.failed > 0) line += Format(", {} failing", Grouped(run.counts.failed));
  return line + ", " + Plural(progress.live_shards, "shard");
}

}  // namespace

void ProgressView::Announce(const Run& run) {
  Told& told = told_[run.id];
  if (!std::exchange(told.start, true)) {
    told.last_line = run.submitted;
    Say(Format("{}: {}", run.id, PrintableLine(Clip(run.suite.command.Text(), 300))));
  }
  if (!run.waiting_for.empty() && told.waiting_for.empty()) {
    told.waiting_for = run.waiting_for;
    Say(Format("{}: a shard is waiting for {}", run.id, run.waiting_for));
  }
}

void ProgressView::Observe(const Run& run, const RunChanges& changes) {
  Announce(run);
  if (changes.plan != nullptr) Say(Format("{}: {}", run.id, DescribePlan(run)));
  for (const TestResult& result : changes.results) {
    if (!result.cause || ++told_[run.id].failures > kFailuresAnnounced) continue;
    Say(Format("{}: attempt {} failed ({}): {}", run.id, result.attempt, Name(*result.cause),
               TestLabel(result.test, result.occurrence)));
  }
  for (const ShardAttempt& attempt : changes.attempts) {
    if (!attempt.cause || attempt.message.empty()) continue;
    Say(Format("{}: shard {} ended early: {}", run.id, attempt.shard,
               PrintableLine(FirstLine(attempt.message))));
  }
}

void ProgressView::Update(const std::vector<const RunState*>& live, TimePoint now) {
  constexpr std::size_t kBarWidth = 16;
  constexpr std::size_t kMostLines = 10;
  for (const RunState* state : live) Announce(state->run());
  Clear();
  for (const RunState* state : live) {
    TimePoint& last_line = told_[state->run().id].last_line;
    if (console_.interactive() && drawn_lines_ < kMostLines) {
      console_.Line(ValidUtf8(StatusLine(*state, now, kBarWidth).substr(0, console_.Width() - 1)));
      ++drawn_lines_;
    } else if (!console_.interactive() && now - last_line >= kPlainLineEvery) {
      last_line = now;
      Say(StatusLine(*state, now, 0));
    }
  }
}

void ProgressView::Say(std::string_view text) {
  Clear();
  console_.Line(text);
}

void ProgressView::Clear() {
  if (drawn_lines_ > 0) console_.Write(Format("\x1b[{}F\x1b[J", std::exchange(drawn_lines_, 0)));
}

}  // namespace assay
