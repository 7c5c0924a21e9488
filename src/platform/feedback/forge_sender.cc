#include "base/text.h"
#include "control/feedback_rules.h"
#include "platform/feedback/forge_client.h"
#include "platform/feedback/news.h"
#include "platform/feedback/report_text.h"
#include "platform/feedback/sender.h"
#include "platform/triage/run_triage.h"
#include "store/records/followed_runs.h"

namespace assay {
namespace {

// GitHub takes 65,536 characters, and GitLab a million.
constexpr std::size_t kMostCommentBytes = 60'000;
// Longer than either forge works on one request.
constexpr Duration kDoubtLasts = std::chrono::minutes(2);

class ForgeSender final : public Sender {
 public:
  ForgeSender(const Config& config, const ForgeSettings& forge, Outbound& outbound,
              StoreLender lend)
      : config_(config),
        forge_(forge),
        outbound_(outbound),
        client_(forge, outbound),
        lend_(std::move(lend)),
        links_{config.public_url} {}

  Result<std::optional<TimePoint>> Send(const OutboxMessage& message) override {
    const std::size_t mark = message.about.find_first_of("@#");
    const std::optional<ForgeRepository> repository =
        FindRepository(*config_.feedback, message.about.substr(0, mark));
    if (!repository || repository->forge != &forge_)
      return Invalid("the configuration no longer gives this repository to {}", forge_.name);
    const std::string rest = message.about.substr(mark + 1);
    if (message.kind == MessageKind::kStatus) return SendStatus(*repository, rest);
    return SendComment(*repository, ParseInteger(rest).value_or(0));
  }

 private:
  struct Draft {
    CommitReport report;
    std::optional<TimePoint> not_before;
  };

  Result<Draft> DraftFor(Store& store, const ForgeRepository& repository,
                         const std::string& commit) {
    const CommitStanding standing = StandingOfCommit(
        ASSAY_TRY(FollowedRuns(store.database()).OfCommit(repository.name, commit)),
        *repository.rule);
    Draft draft{.report = {.state = standing.state, .awaited = standing.awaited}};
    if (standing.state == CommitState::kSuccess && outbound_.Now() < standing.settled)
      draft.not_before = standing.settled;
    for (const FollowedRun& followed : standing.runs) {
      Run run = ASSAY_TRY(RunOf(store, followed));
      // It may have ended this instant. The words must agree with the state, and more will follow.
      if (!followed.verdict) {
        run.verdict.reset();
        run.ended.reset();
      }
      draft.report.runs.push_back({.run = std::move(run)});
    }
    return draft;
  }

  Result<> AddDetails(Store& store, ReportedRun& reported) {
    constexpr std::size_t kRunsRemembered = 200;
    const Run& run = reported.run;
    if (!HasTroubles(run)) return {};
    if (!details_.contains(run.number)) {
      const PastRuns past(store);
      const RunRecord record = ASSAY_TRY(past.Record(run.id));
      const boost::json::value triage =
          ASSAY_TRY(TriageOfRun(past, {.run_id = run.id}, config_, [] { return CodeOwners(); }));
      if (details_.size() == kRunsRemembered) details_.erase(details_.begin());
      details_[run.number] = DetailsOf(run, TroublesOf(record, triage), links_);
    }
    reported.details = details_.at(run.number);
    return {};
  }

  Result<std::optional<TimePoint>> SendStatus(const ForgeRepository& repository,
                                              const std::string& commit) {
    Draft draft;
    ASSAY_TRY(lend_([&](Store& store) -> Result<> {
      draft = ASSAY_TRY(DraftFor(store, repository, commit));
      return {};
    }));
    const CommitReport& report = draft.report;
    if (draft.not_before || report.runs.empty()) return draft.not_before;
    std::erase_if(doubts_, [&](const auto& doubt) { return doubt.second <= outbound_.Now(); });
    const Result<> set = client_.SetStatus(repository.name, commit,
                                           {.state = report.state,
                                            .description = StatusDescription(report),
                                            .url = links_.ToRun(report.runs.front().run.id)});
    const std::pair key(repository.name, commit);
    const bool green = report.state == CommitState::kSuccess;
    if (green && !set && set.error().code == ErrorCode::kUnavailable)
      doubts_[key] = outbound_.Now() + kDoubtLasts;
    if (!set) return std::unexpected(set.error());
    if (green || !doubts_.contains(key)) return std::nullopt;
    return doubts_.at(key);
  }

  // Only the forge knows which commit is the newest: CI may get to an older one later.
  Result<std::optional<TimePoint>> SendComment(const ForgeRepository& repository,
                                               std::int64_t pull_request) {
    const std::string head = ASSAY_TRY(client_.HeadOf(repository.name, pull_request));
    std::string commit = head;
    Draft draft;
    ASSAY_TRY(lend_([&](Store& store) -> Result<> {
      const std::vector<std::string> tested =
          ASSAY_TRY(FollowedRuns(store.database()).CommitsOf(repository.name, pull_request));
      if (!tested.empty() && std::ranges::count(tested, head) == 0) commit = tested.front();
      draft = ASSAY_TRY(DraftFor(store, repository, commit));
      for (ReportedRun& reported : draft.report.runs) ASSAY_TRY(AddDetails(store, reported));
      return {};
    }));
    const CommitReport& report = draft.report;
    if (draft.not_before || report.runs.empty()) return draft.not_before;
    const std::string preface =
        Format("For the commit {}{}.", CodeSpan(commit.substr(0, 12)),
               commit == head ? "" : ", which is **not the latest** of this branch");
    // People are notified of a new comment and not of an edit, so the first waits for a result.
    const bool has_result = std::ranges::any_of(
        report.runs, [](const ReportedRun& one) { return one.run.verdict.has_value(); });
    ASSAY_TRY(client_.SetComment(repository.name, pull_request,
                                 ReportMarkdown(report, preface, links_, kMostCommentBytes),
                                 has_result));
    return std::nullopt;
  }

  const Config& config_;
  const ForgeSettings& forge_;
  Outbound& outbound_;
  ForgeClient client_;
  StoreLender lend_;
  PageLinks links_;
  // Triage is costly, and a comment is written again for each of its suites.
  std::map<std::int64_t, std::vector<std::string>> details_;
  // A success that seemed to fail may yet be carried out, on top of what was sent after it. So that
  // is sent once more, at this time. By repository and commit.
  std::map<std::pair<std::string, std::string>, TimePoint> doubts_;
};

}  // namespace

std::unique_ptr<Sender> MakeForgeSender(const Config& config, const ForgeSettings& forge,
                                        Outbound& outbound, StoreLender lend) {
  return std::make_unique<ForgeSender>(config, forge, outbound, std::move(lend));
}

}  // namespace assay
