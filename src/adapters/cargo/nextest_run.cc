#include "adapters/cargo/nextest_run.h"

#include <algorithm>

#include "adapters/cargo/nextest_round.h"
#include "adapters/cargo/test_program.h"
#include "adapters/client/trace_marks.h"
#include "adapters/hook.h"
#include "adapters/native/raw_profiles.h"
#include "schema/json.h"

namespace assay::cargo {
namespace {

namespace json = boost::json;

// Learns the tests, and shows nextest none, so that it runs no setup script either.
class Discovery final : public HookPolicy {
 public:
  explicit Discovery(NextestSession& session) : session_(session) {}

  std::vector<std::string> OnListed(const json::value& listed) override {
    session_.tests.Add(listed, session_.start);
    return {};
  }
  Result<json::object> OnRun(const json::value& /*run*/) override {
    return Invalid("{}", kUnhookedMessage);
  }

 private:
  NextestSession& session_;
};

// Gives nextest the final results. It takes a test with an excused failure for an ignored one.
class Replay final : public HookPolicy {
 public:
  Replay(const NextestSession& session, const client::Closing& closing,
         std::span<const client::NativeResult> natives)
      : session_(session), is_whole_(closing.passed) {
    for (const client::Failure& failure : closing.failures)
      (failure.excused ? excused_ : failed_).insert(failure.key.position);
    for (const client::NativeResult& native : natives) {
      if (!native.unit || ItemsAt(native.data, "attempts").empty()) continue;
      // The first pass stands, or else the last failure.
      const bool is_wanted = FlagAt(native.data, "failed") == failed_.contains(*native.unit);
      const auto [record, is_new] = records_.try_emplace(*native.unit, &native.data);
      if (is_wanted) record->second = &native.data;
    }
  }

  std::vector<std::string> OnListed(const json::value& listed) override {
    const std::string program = TextAt(listed, "program");
    std::vector<std::string> names = ListedNames(TextAt(listed, "listing"));
    if (session_.rules.partitions_by_place) return names;
    if (FlagAt(listed, "ignored")) {
      for (const client::Position position : excused_) {
        const NextestTests::Test& test = session_.tests.at(position);
        if (!test.ignored() && session_.tests.Find(program, test.name) == position)
          names.push_back(test.name);
      }
    } else if (!is_whole_) {
      // A run that stopped at a failure has left some without a result.
      std::erase_if(names, [&](const std::string& name) {
        const auto position = session_.tests.Find(program, name);
        return position && !records_.contains(*position) && !failed_.contains(*position) &&
               !session_.tests.at(*position).ignored();
      });
    }
    return names;
  }

  Result<json::object> OnRun(const json::value& run) override {
    const auto position = session_.tests.Find(TextAt(run, "program"), TextAt(run, "test"));
    if (position && excused_.contains(*position)) return ActingOut({});
    if (!position || !records_.contains(*position))
      return ActingOut({.status = {.code = 1}, .errors = "Assay has no result for this test\n"});
    const json::array& attempts = ItemsAt(*records_[*position], "attempts");
    const std::int64_t number =
        std::clamp<std::int64_t>(IntegerAt(run, "attempt"), 1, std::ssize(attempts));
    TestAttempt attempt = TestAttempt::FromJson(attempts[number - 1]);
    if (number == std::ssize(attempts) && attempt.terminated) {
      attempt.status = {.code = failed_.contains(*position) ? 1 : 0};
      attempt.errors += "time limit exceeded\n";
    }
    return ActingOut(attempt);
  }

 private:
  const NextestSession& session_;
  bool is_whole_;
  std::set<client::Position> failed_;
  std::set<client::Position> excused_;
  std::map<client::Position, const json::value*> records_;
};

struct Rounds {
  int count = 0;
  ExitStatus last;
  bool broke = false;
};

Result<Rounds> RunRounds(NextestSession& session) {
  Rounds rounds;
  if (session.start.start.sharing) {
    Discovery discovery(session);
    const NextestEnd end = ASSAY_TRY(session.process.Run(discovery, false));
    if (!end.status.Is(0) && !end.status.Is(kNextestFoundNoTests)) {
      client::PrintErrors(end.output.text());
      session.start.link.AddError(end.output.Failure("nextest", end.status));
      return Rounds{.last = end.status, .broke = true};
    }
    ASSAY_TRY(session.List(0));
  }
  while (!rounds.broke) {
    if (session.pool && !session.pool->has_worker() && !ASSAY_TRY(session.pool->Take())) break;
    NextestRound round(session);
    if (const auto status = ASSAY_TRY(round.Run()))
      rounds = {.count = rounds.count + 1, .last = *status, .broke = round.broke()};
  }
  return rounds;
}

// Writes the coverage that was kept, and returns how the nextest ended that had the final results.
Result<ExitStatus> Finish(NextestSession& session, const client::Closing& closing,
                          const Rounds& rounds) {
  const std::vector<client::NativeResult> natives = ASSAY_TRY(session.pool->Natives(closing));
  ProfileWriter profiles;
  for (const client::NativeResult& native : natives) {
    if (!native.unit) continue;
    ASSAY_TRY(profiles.Write(ValueAt(native.data, "profiles"),
                             session.tests.at(*native.unit).program->profile_pattern));
  }
  if (!session.start.start.sharing && rounds.count == 1 &&
      std::ranges::none_of(closing.failures, &client::Failure::excused))
    return rounds.last;
  Replay replay(session, closing, natives);
  const NextestEnd end = ASSAY_TRY(session.process.Run(replay, true));
  return end.status;
}

}  // namespace

Result<int> RunNextest(CargoStart& start, const Path& program, const Path& cargo) {
  for (const char* option : {"--debugger", "--tracer", "--stress-count", "--stress-duration"}) {
    if (start.command.Has({option}))
      return Invalid("with {} nextest does not run each test once; leave it out", option);
  }
  NextestRules rules = NextestRules::Read(start.command, start.folder, start.environment);
  // Every test depends on nextest and its settings, but not on the build or on the other programs.
  if (const auto nextest = FindRealProgram("cargo-nextest", start.environment))
    client::Mark(start.start, "read " + absolute(*nextest).native());
  client::Mark(start.start, "ignore");
  const CargoSettings settings = ASSAY_TRY(start.Settings(cargo));
  NextestSession session{.start = start,
                         .rules = std::move(rules),
                         .process = NextestProcess(start, program, settings)};
  const Rounds rounds = ASSAY_TRY(RunRounds(session));
  const client::Closing closing = ASSAY_TRY(start.link.Close());

  ExitStatus status = rounds.last;
  if (!rounds.broke && closing.action != client::CloseAction::kFinish) {
    status = {};
  } else if (!rounds.broke) {
    status = ASSAY_TRY(Finish(session, closing, rounds));
  }
  return status.Is(0) && !closing.passed ? kNextestTestsFailed : client::ShellCode(status);
}

}  // namespace assay::cargo
