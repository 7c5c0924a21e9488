#include "adapters/native/attempt.h"

#include "adapters/ctest/launcher/launch_mark.h"
#include "adapters/native/gcov_data.h"
#include "adapters/native/llvm_profile.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"
#include "model/limits.h"

namespace assay {

namespace json = boost::json;

constexpr int kValgrindErrors = 97;

TestAttempt::TestAttempt(NativeSession& session, client::Worker& worker)
    : session_(session), worker_(worker) {
  for (const client::Task& task : worker.batch().tasks) replays_[task.position] = task.replay;
}

std::vector<Position> TestAttempt::WithBonded() const {
  const std::vector<client::Unit>& units = session_.units();
  std::set<std::string_view> affinity_keys;
  for (const auto& [position, replay] : replays_) {
    affinity_keys.insert(units[position].affinity_keys.begin(),
                         units[position].affinity_keys.end());
  }
  affinity_keys.erase(kWholeProgram);
  const auto is_shared = [&](std::string_view bond) { return affinity_keys.contains(bond); };
  std::vector<Position> positions;
  for (Position position = 0; position < units.size(); ++position) {
    if (Wants(position) || std::ranges::any_of(units[position].affinity_keys, is_shared))
      positions.push_back(position);
  }
  return positions;
}

Result<ExitStatus> TestAttempt::Run(client::ChildSpec spec) {
  if (session_.start().SendsNatives()) coverage_ = session_.NewFile("coverage");
  const Path own = coverage_ / (separates_tests_ ? kAnyCtestProcess : "all");
  if (session_.keeps_gcov()) spec.environment["GCOV_PREFIX"] = own / "gcov";
  if (!session_.profile_pattern().empty())
    spec.environment[kLlvmProfileVariable] = ProfilesInto(own / "llvm");
  if (!session_.llvm_profile().empty()) {
    profile_ = session_.NewFile("profile.profraw");
    spec.environment[kLlvmProfileVariable] = profile_;
  }
  // The user's code for Valgrind's errors may be that of a failed test, and a flake would hide
  // them.
  for (std::string& word : std::span(spec.argv).first(session_.invocation().head.size())) {
    if (!word.starts_with("--error-exitcode=") || word.ends_with("=0")) continue;
    word = Format("--error-exitcode={}", kValgrindErrors);
    checks_memory_ = true;
  }
  spec.on_start = [this](pid_t process) { process_ = process; };
  return worker_.Run(std::move(spec));
}

void TestAttempt::Begin(Position position) {
  worker_.Idle();
  if (Wants(position)) worker_.Begin({.position = position});
}

void TestAttempt::Idle() { worker_.Idle(); }

void TestAttempt::MarkUnrun(Position position) {
  client::MarkUnrun(session_.start(), worker_.listing(), position);
}

void TestAttempt::Report(Position position, Observation result, bool is_final) {
  saw_failure_ |= result.outcome == Outcome::kFailed;
  if (!Wants(position)) return;
  if (!replays_[position]) {
    records_[position] = {{"outcome", Name(result.outcome)},
                          {"ms", Milliseconds(result.duration)},
                          {"message", Clip(result.message, kMaxMessageBytes)}};
  }
  if (is_final) {
    worker_.ObserveFinal(position, std::move(result));
  } else {
    worker_.Observe(position, std::move(result));
  }
  // Other runners and later runs need the report and the coverage, which are written only as the
  // process ends.
  if (session_.start().SendsNatives()) {
    held_.push_back(position);
  } else {
    worker_.Complete(position);
  }
}

json::object* TestAttempt::Record(Position position) {
  const auto found = records_.find(position);
  return found == records_.end() ? nullptr : &found->second;
}

void TestAttempt::RecordEnding(Position position, const ExitStatus& status) {
  if (!Wants(position) || replays_[position]) return;
  records_[position] = {{"outcome", Name(Outcome::kFailed)},
                        {"message", "the test's process " + status.Describe()},
                        {"ended", true}};
}

Result<> TestAttempt::KeepCoverageIn(const Path& folder, std::optional<Position> stored_with) {
  json::object files = ASSAY_TRY(
      PackGcovData(folder / "gcov", session_.start().folder, session_.invocation().environment));
  if (!files.empty())
    session_.Keep(worker_, std::nullopt, {{"gcov", std::move(files)}}, stored_with);
  json::value profiles = ASSAY_TRY(TakeProfiles(folder / "llvm"));
  if (!profiles.as_object().empty())
    session_.Keep(worker_, std::nullopt, {{"profiles", std::move(profiles)}}, stored_with);
  return {};
}

Result<> TestAttempt::KeepCoverage() {
  const client::Muted muted(session_.start());
  std::error_code ignored;
  for (const auto& entry :
       std::filesystem::directory_iterator(std::exchange(coverage_, {}), ignored)) {
    // Such a folder's name is a letter and a process id.
    const std::string name = entry.path().filename();
    const auto test = tests_.find(static_cast<pid_t>(ParseInteger(name.substr(1)).value_or(0)));
    ASSAY_TRY(KeepCoverageIn(entry.path(),
                             test == tests_.end() ? std::nullopt : std::optional(test->second)));
  }
  return {};
}

Result<> TestAttempt::Exit(client::ExitReport report, json::object process) {
  if (const Result<std::string> profile = ReadFile(profile_, kMaxListingBytes))
    process["profile"] = client::PackBytes(*profile);
  session_.Keep(worker_, std::nullopt, std::move(process),
                separates_tests_ ? std::optional(replays_.begin()->first) : std::nullopt);
  ASSAY_TRY(KeepCoverage());
  for (auto& [position, record] : records_) session_.Keep(worker_, position, std::move(record));
  for (const Position position : held_) worker_.Complete(position);
  if (checks_memory_ && report.status.Is(kValgrindErrors)) report.failure_code.reset();
  ASSAY_TRY(worker_.Exit(report));
  return {};
}

}  // namespace assay
