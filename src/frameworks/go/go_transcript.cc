#include "frameworks/go/go_transcript.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "frameworks/go/go_failure.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr char kGoMarker = '\x16';
constexpr int kGoPanicked = 2;

std::string_view TopLevelOf(std::string_view name) { return name.substr(0, name.find('/')); }

}  // namespace

GoTranscript::GoTranscript(Shard& shard, std::string package, const std::vector<Expected>& expected,
                           int rounds, bool one_at_a_time)
    : shard_(shard), package_(std::move(package)), rounds_(rounds), one_at_a_time_(one_at_a_time) {
  for (const auto& [name, position] : expected)
    tests_.emplace(name, Test{.name = name, .position = position});
}

void GoTranscript::Hear(std::string_view line) {
  const std::size_t marker = line.rfind(kGoMarker);
  if (marker != 0) HearOutput(line.substr(0, marker));
  if (marker != std::string_view::npos) HearMarker(line.substr(marker + 1));
}

void GoTranscript::HearOutput(std::string_view line) {
  const bool crashing =
      !crash_.empty() || line.starts_with("panic: ") || line.starts_with("fatal error: ");
  AppendClipped(crashing ? crash_ : output_[speaker_], Format("{}\n", line), kMaxTestOutputBytes);
  ending_.account.KeepLine(line);
}

void GoTranscript::HearMarker(std::string_view marker) {
  static const RE2 kStep(R"(=== (RUN|PAUSE|CONT|NAME) *(.*))", RE2::Latin1);
  static const RE2 kResult(R"( *--- (PASS|FAIL|SKIP): (.*) \((\d+\.\d+)s\))", RE2::Latin1);
  // The process lives, so that was only something that a test printed.
  if (!crash_.empty())
    AppendClipped(output_[speaker_], std::exchange(crash_, {}), kMaxTestOutputBytes);

  const re2::StringPiece text(marker.data(), marker.size());
  std::string word;
  std::string name;
  double seconds = 0;
  if (RE2::FullMatch(text, kStep, &word, &name)) {
    if (word != "NAME") SettleFailure();
    HearStep(word, name);
  } else if (RE2::FullMatch(text, kResult, &word, &name, &seconds)) {
    SettleFailure();
    HearResult(word, name, FromSeconds(seconds));
  } else if ((marker == "PASS" || marker == "FAIL") && active_.empty()) {
    SettleFailure();
    ending_.account.cut_off = false;
  }
  Watch(active_.empty() ? nullptr : active_.front());
}

void GoTranscript::HearStep(std::string_view step, const std::string& name) {
  const bool is_top = !name.empty() && !name.contains('/');
  if (step == "RUN" && is_top && !active_.empty()) nested_.insert(name);
  if (!nested_.empty()) return;
  speaker_ = name;
  if (!is_top) return;

  // An internal and an external test package may each have a test of one name. They take turns.
  const auto [first, last] = tests_.equal_range(name);
  if (step == "RUN" && first != last) {
    Test& test = std::ranges::min_element(first, last, {}, [](const auto& one) {
                   return one.second.runs;
                 })->second;
    ++test.runs;
    ending_.account.cut_off = true;
    Resume(test);
  } else if (Test* test = Active(name); step == "PAUSE" && test != nullptr) {
    test->paused = test->parallel = true;
    Suspend(*test);
  } else if (step == "CONT") {
    const auto paused =
        std::find_if(first, last, [](const auto& one) { return one.second.paused; });
    if (paused != last) Resume(paused->second);
  }
}

void GoTranscript::HearResult(std::string_view result, const std::string& name, Duration elapsed) {
  if (const auto nested = nested_.find(name); nested != nested_.end()) {
    nested_.erase(nested);
    return;
  }
  Test* test = Active(TopLevelOf(name));
  if (test == nullptr) return;
  if (name != test->name) {
    const std::string output = std::move(output_[name]);
    output_.erase(name);
    speaker_ = test->name;
    if (result != "FAIL") return;
    test->failed_subtests.push_back(name);
    AppendClipped(test->subtests_output, Format("--- FAIL: {}\n{}", name, output),
                  kMaxTestOutputBytes);
    return;
  }
  nested_.clear();
  // Go's own figure is coarse, and leaves out parallel subtests.
  test->since = std::min(test->since, clock_.Now() - elapsed);
  Suspend(*test);
  speaker_ = name;
  if (result == "FAIL") {
    failing_ = last_failed_ = test;
    return;
  }
  output_.erase(name);
  test->failed_subtests.clear();
  test->subtests_output.clear();
  test->passed |= result == "PASS";
  if (test->runs != rounds_) return;
  // After a failure -failfast leaves out subtests, and their parallel parents pass without them.
  if (shard_.fail_fast() && test->parallel) {
    doubtful_.push_back(test);
  } else {
    Pass(*test);
  }
}

void GoTranscript::Resume(Test& test) {
  test.paused = false;
  test.since = clock_.Now();
  active_.push_back(&test);
}

void GoTranscript::Suspend(Test& test) {
  test.duration += clock_.Now() - test.since;
  std::erase(active_, &test);
}

GoTranscript::Test* GoTranscript::Active(std::string_view name) const {
  const auto found = std::ranges::find(active_, name, &Test::name);
  return found == active_.end() ? nullptr : *found;
}

void GoTranscript::Watch(const Test* test) {
  if (std::exchange(watched_, test) == test) return;
  if (test == nullptr) {
    shard_.Idle();
  } else {
    shard_.Begin(test->position);
  }
}

void GoTranscript::Pass(Test& test) {
  if (test.failed || (shard_.fail_fast() && ending_.account.failed)) return;
  Watch(nullptr);
  ending_.reported.insert(test.position);
  shard_.Observe(test.position, {.outcome = test.passed ? Outcome::kPassed : Outcome::kSkipped,
                                 .duration = test.duration});
  shard_.Complete(test.position);
}

void GoTranscript::Fail(Test& test, std::string_view crash) {
  std::string output = std::move(test.subtests_output);
  for (auto part = output_.lower_bound(test.name);
       part != output_.end() && TopLevelOf(part->first) == test.name; part = output_.erase(part)) {
    AppendClipped(output, part->second, kMaxTestOutputBytes);
  }
  ending_.account.failed = true;
  if (std::exchange(test.failed, true)) return;
  Observation failure = DescribeGoFailure(output, test.failed_subtests, crash);
  failure.duration = test.duration;
  Watch(nullptr);
  if (ending_.reported.insert(test.position).second) {
    shard_.Observe(test.position, std::move(failure));
    shard_.Complete(test.position);
  } else {
    shard_.AddError({.message = Format("{}.{} passed, then failed when TestMain ran it again",
                                       package_, test.name),
                     .output = std::move(failure.output)});
  }
}

void GoTranscript::SettleFailure() {
  if (Test* test = std::exchange(failing_, nullptr)) Fail(*test, "");
}

GoTranscript::Test* GoTranscript::Culprit() const {
  if (crash_.contains(" [recovered") && last_failed_ != nullptr) return last_failed_;
  if (active_.empty()) return failing_;
  if (active_.size() == 1 || crash_.starts_with("panic: test timed out")) return active_.front();
  const auto named = std::ranges::find_if(
      active_, [&](const Test* test) { return GoCrashNames(crash_, test->name); });
  if (named != active_.end()) return *named;
  return one_at_a_time_ ? Active(TopLevelOf(speaker_)) : nullptr;
}

void GoTranscript::AccountForCrash(const ExitStatus& status) {
  Test* culprit = Culprit();
  if (culprit != failing_) SettleFailure();
  if (culprit == nullptr && active_.empty()) return;
  ending_.account.cut_off = false;
  const bool panicked = status.Is(kGoPanicked) && (!crash_.empty() || culprit == failing_);
  if (culprit == nullptr) {
    std::vector<std::string> names(active_.size());
    std::ranges::transform(active_, names.begin(), &Test::name);
    Watch(nullptr);
    shard_.AddError({.message = Format("{} {} while it ran {} in parallel", package_,
                                       status.Describe(), NameSome(names)),
                     .output = ending_.account.last_output});
    ending_.crashed_among_several = ending_.account.failed = true;
    ending_.account.failure_code = status.code;
  } else if (panicked) {
    if (std::ranges::count(active_, culprit) > 0) Suspend(*culprit);
    Fail(*culprit, crash_);
    Watch(nullptr);
    ending_.panicked = culprit->position;
    ending_.account.failure_code = kGoPanicked;
  } else {
    Watch(culprit);
    ending_.account.test_running = true;
  }
}

GoTranscript::Ending GoTranscript::Finish(const Termination& end) {
  if (end.Disturbed()) return ending_;
  // A test that leaves os.Stdout replaced swallows the last line.
  const auto has_ended = [&](const auto& one) {
    return one.second.runs == rounds_ && !one.second.paused;
  };
  if (end.Clean() && active_.empty() && failing_ == nullptr &&
      std::ranges::all_of(tests_, has_ended))
    ending_.account.cut_off = false;
  if (ending_.account.cut_off) {
    AccountForCrash(end.status);
  } else {
    for (Test* test : doubtful_) Pass(*test);
  }
  return ending_;
}

}  // namespace assay
