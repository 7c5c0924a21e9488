#include "adapters/native/session.h"

#include <algorithm>

#include "adapters/client/trace_marks.h"
#include "adapters/hook.h"
#include "adapters/native/gcov_data.h"
#include "adapters/native/llvm_profile.h"
#include "adapters/native/raw_profiles.h"
#include "base/text.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

// Of a test that stands failed, the last failure. Of any other, the first attempt that did not
// fail.
bool Replaces(const FinalResult& earlier, Outcome later, bool stands_failed) {
  return stands_failed ? later == Outcome::kFailed : earlier.outcome == Outcome::kFailed;
}

Outcome OutcomeOf(const json::value& record) {
  const std::string name = TextAt(record, "outcome");
  if (name == Name(Outcome::kPassed)) return Outcome::kPassed;
  return name == Name(Outcome::kSkipped) ? Outcome::kSkipped : Outcome::kFailed;
}

}  // namespace

std::int64_t FinalResults::Count(Outcome outcome) const {
  return std::ranges::count(units, outcome, [](const auto& unit) { return unit.second.outcome; });
}

NativeSession::NativeSession(Invocation invocation, client::Link link, client::Start start)
    : invocation_(std::move(invocation)),
      link_(std::move(link)),
      start_(std::move(start)),
      runner_(RandomHex(4)) {
  invocation_.environment =
      WithoutInterception(client::WithChanges(std::move(invocation_.environment), start_.env));
  llvm_profile_ = SharedLlvmProfile(invocation_);
  const client::Muted muted(start_);
  const Environment& environment = invocation_.environment;
  keeps_gcov_ =
      start_.sharing || (start_.reuse && CanMergeGcovData(invocation_.test_program, environment));
  const auto pattern = environment.find(kLlvmProfileVariable);
  if (start_.reuse && pattern != environment.end() && pattern->second.contains('%'))
    profile_pattern_ = pattern->second;
}

Result<int> NativeSession::Drive(Invocation invocation, const client::StartRequest& request,
                                 const std::function<Result<int>(NativeSession&)>& drive) {
  if (!invocation.environment.contains(kAdapterSocketVariable)) return invocation.LeaveAlone();
  client::Link link = ASSAY_TRY(client::Link::Connect(invocation.environment));
  client::StartRequest whole = request;
  whole.early_natives = true;
  // Counts that a test writes in place must not be lost when it is reused.
  whole.keeps_ignored = true;
  whole.ignore.emplace_back("**/*.gcda");
  client::Start start = ASSAY_TRY(link.Open(whole, invocation.environment));
  if (start.alone) return invocation.LeaveAlone();
  NativeSession session(std::move(invocation), std::move(link), std::move(start));
  Result<int> code = drive(session);
  if (!code) session.link_.RefuseFor(code.error());
  return code;
}

Path NativeSession::NewFile(std::string_view name) {
  return start_.scratch / Format("{}-{}", ++files_, name);
}

Environment NativeSession::AskingEnvironment() const {
  return client::WithChanges(invocation_.environment,
                             {{"GCOV_PREFIX", start_.scratch / "unwanted"},
                              {kLlvmProfileVariable, start_.scratch / "unwanted.profraw"}});
}

Result<ProcessOutput> NativeSession::Ask(const std::vector<std::string>& arguments,
                                         const client::EnvironmentChanges& changes) {
  client::ChildSpec spec = invocation_.With(arguments);
  // A listing needs no wrapper.
  spec.program = invocation_.test_program;
  spec.argv.erase(spec.argv.begin(), spec.argv.begin() + std::ssize(invocation_.head) - 1);
  spec.environment = client::WithChanges(AskingEnvironment(), changes);
  return client::CaptureChild(std::move(spec));
}

std::string NativeSession::Reproduce(const std::vector<std::string>& arguments) const {
  std::vector<std::string> words = invocation_.With(arguments).argv;
  const Path here = CurrentFolder();
  const std::string name = Path(words.front()).filename();
  if (FindProgram(name, invocation_.environment, here) == Path(words.front())) words.front() = name;
  for (std::string& word : words) {
    // Another machine has the suite in another folder.
    if (IsInside(word, start_.folder) && Path(word).is_absolute())
      word = Path(".") / Path(word).lexically_relative(here);
  }
  if (here == start_.folder) return ShellJoin(words);
  return Format("cd {} && {}", ShellQuote(RelativeIfInside(here, start_.folder)), ShellJoin(words));
}

Result<> NativeSession::Run(client::ListRequest request,
                            const std::function<Result<>(client::Worker&)>& work) {
  const client::Listing listing = ASSAY_TRY(link_.List(request));
  units_ = std::move(request.units);
  reused_ = listing.natives;
  return client::RunLanes(start_, listing, work);
}

void NativeSession::Keep(client::Worker& worker, std::optional<Position> unit, json::object record,
                         std::optional<Position> stored_with) {
  record["runner"] = runner_;
  if (start_.SendsNatives()) worker.Native(unit, record, stored_with);
  if (start_.sharing) return;
  const std::scoped_lock lock(mutex_);
  kept_.push_back({.unit = unit, .data = std::move(record)});
}

Result<FinalResults> NativeSession::Gather(const client::Closing& closing) {
  if (start_.sharing) kept_ = ASSAY_TRY(client::ReadNatives(closing.natives));
  std::ranges::move(ASSAY_TRY(client::ReadNatives(reused_)), std::back_inserter(kept_));
  std::map<Position, bool> excused;  // Of those that stand failed.
  for (const client::Failure& failure : closing.failures) {
    const auto [entry, added] = excused.emplace(failure.key.position, failure.excused);
    entry->second &= failure.excused;
  }

  FinalResults results{.passed = closing.passed, .first = closing.first};
  std::vector<json::value> coverage;
  ProfileWriter profiles;
  for (client::NativeResult& native : kept_) {
    if (const json::value& packed = ValueAt(native.data, "profiles"); packed.is_object()) {
      ASSAY_TRY(profiles.Write(packed, CurrentFolder() / profile_pattern_));
      continue;
    }
    if (!native.unit) {
      const bool is_coverage = ValueAt(native.data, "gcov").is_object();
      (is_coverage ? coverage : results.processes).push_back(std::move(native.data));
      continue;
    }
    const Outcome outcome = OutcomeOf(native.data);
    const auto earlier = results.units.find(*native.unit);
    if (earlier != results.units.end() &&
        !Replaces(earlier->second, outcome, excused.contains(*native.unit)))
      continue;
    const bool ran_here = TextAt(native.data, "runner") == runner_;
    results.units[*native.unit] = {
        .outcome = outcome, .record = std::move(native.data), .ran_here = ran_here};
  }
  for (const auto& [position, is_excused] : excused) {
    FinalResult& result = results.units[position];
    result.outcome = is_excused ? Outcome::kSkipped : Outcome::kFailed;
    result.excused = is_excused;
  }
  ASSAY_TRY(MergeGcovData(coverage, start_.folder, NewFile("gcov"), invocation_.environment));
  ASSAY_TRY(JoinLlvmProfiles(results.processes, llvm_profile_));
  return results;
}

Result<int> NativeSession::Close(int failure_code,
                                 const std::function<Result<int>(const FinalResults&)>& finish) {
  // The reports are written in every run, and so are no test's output.
  client::Mark(start_, "ignore");
  const client::Closing closing = ASSAY_TRY(link_.Close());
  int code = 0;
  if (closing.action == client::CloseAction::kFinish)
    code = ASSAY_TRY(finish(ASSAY_TRY(Gather(closing))));
  if (code == 0 && !closing.passed) code = failure_code;
  ASSAY_TRY(link_.End(code));
  return code;
}

Result<int> NativeSession::CloseUnlisted(const ProcessOutput& printed, int failure_code) {
  client::PrintOutput(printed.output);
  client::PrintErrors(printed.errors);
  if (printed.status.Is(0)) {
    ASSAY_TRY(Run({}, [](client::Worker& /*worker*/) { return Result<>(); }));
  } else {
    link_.AddError({.message = Format("{} {} when asked for its tests", invocation_.head.back(),
                                      printed.status.Describe()),
                    .output = printed.output + printed.errors});
  }
  return Close(failure_code,
               [&](const FinalResults& /*results*/) { return client::ShellCode(printed.status); });
}

Result<int> NativeSession::CloseEmpty(int failure_code) {
  ASSAY_TRY(Run({}, [](client::Worker& /*worker*/) { return Result<>(); }));
  return Close(failure_code, [&](const FinalResults& /*results*/) {
    return RunForCode(invocation_.With(invocation_.arguments));
  });
}

}  // namespace assay
