// What a run has left: results, logs and artifacts, in pages and as streams.

#include "api/call.h"
#include "base/text.h"
#include "features/registry.h"
#include "features/runs/api.h"
#include "features/runs/rules/explanation.h"
#include "features/runs/rules/views.h"
#include "schema/json.h"
#include "store/files.h"
#include "store/run_record_loading.h"
#include "store/shard_logs.h"

namespace assay {
namespace {

// The parameter `offset` into a log.
template <typename P>
schema::Field OffsetParameter(P member) {
  return Optional("offset", member, schema::Integer<std::int64_t>(0, INT32_MAX)).Doc("In bytes.");
}

}  // namespace

schema::Table ResultInPath::Fields() {
  using T = ResultInPath;
  return {Inherited<T, RunInPath>(),
          Required("sequence", &T::sequence, schema::Integer<std::int64_t>(1, INT32_MAX))};
}

schema::Table AttemptInPath::Fields() {
  using T = AttemptInPath;
  return {Inherited<T, RunInPath>(),
          Required("attempt", &T::attempt, schema::Integer(1, INT32_MAX))};
}

schema::Table LogQuery::Fields() {
  using T = LogQuery;
  return {Inherited<T, AttemptInPath>(), OffsetParameter(&T::offset),
          LimitParameter(&T::limit, INT32_MAX, 4)
              .Doc("About so many bytes at most, ending with a whole character.")};
}

schema::Table ArtifactQuery::Fields() {
  using T = ArtifactQuery;
  return {Inherited<T, AttemptInPath>(),
          Required("name", &T::name, schema::Text({.least = 1, .most = 1024}))};
}

schema::Table ArtifactInfo::Fields() {
  using T = ArtifactInfo;
  return {Required("name", &T::name), Required("shardAttempt", &T::shard_attempt),
          Required("bytes", &T::bytes)};
}

namespace {

namespace json = boost::json;

struct RowsQuery : RunInPath {
  std::int64_t cursor = 0;
  std::int64_t limit = 1000;

  static schema::Table Fields() {
    using T = RowsQuery;
    return {Inherited<T, RunInPath>(), CursorParameter(&T::cursor),
            LimitParameter(&T::limit, 20'000)};
  }
};

struct ResultsQuery : RowsQuery {
  std::string test;

  static schema::Table Fields() {
    using T = ResultsQuery;
    return {Inherited<T, RowsQuery>(), Optional("test", &T::test, schema::Text({.least = 1}))
                                           .Doc("Only the attempts of the tests with this id.")};
  }
};

struct TestsQuery : RowsQuery {
  std::string status;
  std::string search;

  static schema::Table Fields() {
    using T = TestsQuery;
    return {Inherited<T, RowsQuery>(),
            Optional("status", &T::status,
                     schema::OneOf({"passed", "failed", "skipped", "quarantined", "missing",
                                    "pending", "flaky"})),
            Optional("search", &T::search, schema::Text({.most = 1000}))
                .Doc("A part of the id, in either letter case.")};
  }
};

using ResultPage = Page<"results", ResultEvent>;
using SummaryPage = Page<"tests", TestSummary>;
using UnitPage = Page<"tests", PlannedUnit>;
using AttemptList = Listed<"attempts", ShardAttempt>;

struct TestPage : SummaryPage {
  std::int64_t total = 0;

  static schema::Table Fields() {
    using T = TestPage;
    return {Inherited<T, SummaryPage>(),
            Required("total", &T::total).Doc("How many match, on all pages.")};
  }
};

// Where a stream goes on. A browser reconnects to the same address, so the header wins.
struct StreamPosition {
  std::string last_event;

  [[nodiscard]] std::int64_t Or(std::int64_t in_query) const {
    return ParseInteger(last_event).value_or(in_query);
  }
  static schema::Table Fields() {
    using T = StreamPosition;
    return {Optional("Last-Event-ID", &T::last_event, schema::Text({.pattern = "^[0-9]{0,18}$"}))
                .In(schema::Place::kHeader)};
  }
};

struct EventsQuery : RunInPath {
  StreamPosition position;
  std::int64_t cursor = 0;

  static schema::Table Fields() {
    using T = EventsQuery;
    return {Inherited<T, RunInPath>(), Flattened(&T::position), CursorParameter(&T::cursor)};
  }
};

struct LogEventsQuery : AttemptInPath {
  StreamPosition position;
  std::int64_t offset = 0;

  static schema::Table Fields() {
    using T = LogEventsQuery;
    return {Inherited<T, AttemptInPath>(), Flattened(&T::position), OffsetParameter(&T::offset)};
  }
};

Reply TextReply(std::string_view text) {
  return {.content_type = "text/plain; charset=utf-8", .body = ToValidUtf8(text)};
}

Result<ShardAttempt> FindAttempt(Store& store, const std::string& run_id, std::int64_t number) {
  const std::vector<ShardAttempt> attempts = ASSAY_TRY(store.GetAttempts(run_id));
  if (number <= std::ssize(attempts)) return attempts[number - 1];
  return Fail(ErrorCode::kNotFound, "run {} has had {}", run_id,
              Plural(std::ssize(attempts), "shard attempt"));
}

Result<ResultPage> ListResults(const Call& call, const ResultsQuery& query) {
  const Run run = ASSAY_TRY(call.FindRun(query.run_id));
  std::vector<TestResult> results = ASSAY_TRY(call.store.GetResults(
      run.id, {.after = query.cursor, .limit = query.limit + 1, .test = query.test}));
  ResultPage page{.next_cursor = CutToPage(results, query.limit, &TestResult::sequence)};
  for (const TestResult& result : results) page.items.push_back(ResultInPage(run.id, result));
  return page;
}

Result<UnitPage> ListLeftOut(const Call& call, const RowsQuery& query) {
  const std::vector<PlannedUnit> units =
      ASSAY_TRY(call.store.GetUnits(ASSAY_TRY(call.FindRun(query.run_id)).id));
  UnitPage page;
  for (std::int64_t next = query.cursor; next < std::ssize(units) && !page.next_cursor; ++next) {
    if (units[next].selected) continue;
    if (std::ssize(page.items) < query.limit) {
      page.items.push_back(units[next]);
    } else {
      page.next_cursor = std::to_string(next);
    }
  }
  return page;
}

Result<Reply> GetOutput(const Call& call, const ResultInPath& query) {
  const Run run = ASSAY_TRY(call.FindRun(query.run_id));
  const std::int64_t sequence = query.sequence;
  if (ASSAY_TRY(call.store.GetResults(run.id, {.after = sequence - 1, .limit = 1})).empty()) {
    return Fail(ErrorCode::kNotFound, "run {} has no result {}", run.id, sequence);
  }
  return TextReply(ASSAY_TRY(call.store.GetOutput(run.id, sequence)));
}

Result<TestPage> ListTests(const Call& call, const TestsQuery& query) {
  const std::string run_id = ASSAY_TRY(call.FindRun(query.run_id)).id;
  const std::string& status = query.status;
  const std::string search = Lowercase(query.search);
  const bool eventful = status == "failed" || status == "quarantined" || status == "flaky";
  const RunRecord record =
      ASSAY_TRY(LoadRecord(call.store, run_id, {.eventful = eventful}, !eventful));
  const std::vector<TestRecord> tests = TestsOf(record);
  TestPage page;
  for (std::int64_t index = 0; index < std::ssize(tests); ++index) {
    const TestRecord& test = tests[index];
    const bool wanted = status == "flaky"
                            ? test.standing.flaky()
                            : status.empty() || StatusWord(record.run, test) == status;
    if (!wanted || (!search.empty() && !Lowercase(test.test).contains(search))) continue;
    ++page.total;
    if (index < query.cursor) continue;
    if (std::ssize(page.items) < query.limit) {
      page.items.push_back(SummaryOf(record.run, test));
    } else if (!page.next_cursor) {
      page.next_cursor = std::to_string(index);
    }
  }
  return page;
}

Result<Explanation> ExplainRun(const Call& call, const RunInPath& query) {
  return Explain(ASSAY_TRY(LoadRecord(call.store, ASSAY_TRY(call.FindRun(query.run_id)).id)),
                 call.now);
}

Result<AttemptList> ListAttempts(const Call& call, const RunInPath& query) {
  return AttemptList{ASSAY_TRY(call.store.GetAttempts(ASSAY_TRY(call.FindRun(query.run_id)).id))};
}

Result<Reply> GetLog(const Call& call, const LogQuery& query) {
  const Run run = ASSAY_TRY(call.FindRun(query.run_id));
  const int attempt = ASSAY_TRY(FindAttempt(call.store, run.id, query.attempt)).number;
  const std::int64_t offset = query.offset;
  const std::string text =
      ASSAY_TRY(ReadShardLog(call.store, call.blobs, run, attempt, offset, query.limit));
  Reply reply = TextReply(text);
  reply.headers.emplace_back("Assay-Next-Offset", std::to_string(offset + std::ssize(text)));
  return reply;
}

Result<ArtifactList> ListArtifacts(const Call& call, const RunInPath& query) {
  const auto files = ASSAY_TRY(
      call.store.files().OfRun(ASSAY_TRY(call.FindRun(query.run_id)).id, FileKind::kArtifact));
  ArtifactList list;
  for (const StoredFile& file : files)
    list.items.push_back({file.name.name, file.name.shard_attempt, file.bytes});
  return list;
}

Result<Reply> GetArtifact(const Call& call, const ArtifactQuery& query) {
  const Run run = ASSAY_TRY(call.FindRun(query.run_id));
  const FileName name{.tenant = run.tenant,
                      .kind = FileKind::kArtifact,
                      .name = query.name,
                      .run_id = run.id,
                      .shard_attempt = query.attempt};
  return FileReply(ASSAY_TRY(OpenKeptFile(call.store, call.blobs, name)));
}

Result<Reply> StreamEvents(const Call& call, const EventsQuery& query) {
  const std::string run_id = ASSAY_TRY(call.FindRun(query.run_id)).id;
  auto source = [run_id, after = query.position.Or(query.cursor),
                 told = std::string()](Store& store) mutable -> Result<StreamPart> {
    constexpr std::int64_t kResultsAtATime = 500;
    const RunRecord record =
        ASSAY_TRY(LoadRecord(store, run_id, {.after = after, .limit = kResultsAtATime}, false));
    StreamPart part{.more = std::ssize(record.results) == kResultsAtATime};
    for (const TestResult& result : record.results) {
      after = result.sequence;
      part.text += ServerSentEvent("result", ResultEventJson(run_id, result), after);
    }
    // A run's counts never get ahead of the results that have been sent.
    if (part.more) return part;
    if (const std::string run = JsonText(ToJson(record.run)); std::exchange(told, run) != run)
      part.text += ServerSentEvent("run", run);
    part.last = record.run.verdict.has_value();
    if (part.last) part.text += ServerSentEvent("end", "{}");
    return part;
  };
  return call.streams->Open(call.caller, run_id, WorkQueue::kQueries, std::move(source));
}

Result<Reply> StreamLog(const Call& call, const LogEventsQuery& query) {
  const std::string run_id = ASSAY_TRY(call.FindRun(query.run_id)).id;
  const int attempt = ASSAY_TRY(FindAttempt(call.store, run_id, query.attempt)).number;
  auto source = [&blobs = call.blobs, run_id, attempt, offset = query.position.Or(query.offset)](
                    Store& store) mutable -> Result<StreamPart> {
    constexpr std::int64_t kBytesAtATime = 1U << 20U;
    // Asked first, since the last of the log is stored with the attempt's end.
    const bool ended = ASSAY_TRY(FindAttempt(store, run_id, attempt)).ended.has_value();
    const std::string text = ASSAY_TRY(ReadShardLog(store, blobs, ASSAY_TRY(store.GetRun(run_id)),
                                                    attempt, offset, kBytesAtATime));
    StreamPart part;
    part.more = std::ssize(text) > kBytesAtATime / 2;
    part.last = ended && !part.more;
    offset += std::ssize(text);
    if (!text.empty()) part.text = ServerSentEvent("log", JsonText(json::string(text)), offset);
    if (part.last) part.text += ServerSentEvent("end", "{}");
    return part;
  };
  return call.streams->Open(call.caller, run_id, WorkQueue::kTransfers, std::move(source));
}

}  // namespace

constexpr Route<ResultInPath, Reply> kGetOutput = MakeRoute(
    GetOutput, "getOutput", "GET /v1/runs/{runId}/results/{sequence}/output", Role::kViewer,
    "What a failed attempt of a test printed", {.answer = "UTF-8.", .content_type = "text/plain"});
constexpr Route<LogQuery, Reply> kGetLog =
    MakeRoute(GetLog, "getLog", "GET /v1/runs/{runId}/attempts/{attempt}/log", Role::kViewer,
              "What a shard attempt has printed so far",
              {.answer = "UTF-8. It is empty when there is no more yet.",
               .content_type = "text/plain",
               .slow = true});
constexpr Route<RunInPath, ArtifactList> kListArtifacts = MakeRoute(
    ListArtifacts, "listArtifacts", "GET /v1/runs/{runId}/artifacts", Role::kViewer,
    "The files that the suite's `artifacts` matched", {.answer = "By shard attempt and name."});
constexpr Route<ArtifactQuery, Reply> kGetArtifact =
    MakeRoute(GetArtifact, "getArtifact", "GET /v1/runs/{runId}/attempts/{attempt}/artifact",
              Role::kViewer, "One artifact",
              {.answer = "Its bytes.", .content_type = "application/octet-stream", .slow = true});

Routes RunOutputRoutes() {
  return {
      kGetOutput,
      kGetLog,
      kListArtifacts,
      kGetArtifact,
      MakeRoute(ListResults, "listResults", "GET /v1/runs/{runId}/results", Role::kViewer,
                "Each attempt of each test, in the order in which they were stored",
                {.answer = "A page. A result's `sequence` is a cursor too."}),
      MakeRoute(ListTests, "listTests", "GET /v1/runs/{runId}/tests", Role::kViewer,
                "Each test's final status, in the order of the plan", {.answer = "A page."}),
      MakeRoute(ListLeftOut, "listLeftOut", "GET /v1/runs/{runId}/left-out", Role::kViewer,
                "The tests that a partial run listed and did not choose, in the order of the plan",
                {.answer = "A page."}),
      MakeRoute(ExplainRun, "explainRun", "GET /v1/runs/{runId}/explanation", Role::kViewer,
                "Where the run's time went", {.answer = "By phase and by shard."}),
      MakeRoute(ListAttempts, "listAttempts", "GET /v1/runs/{runId}/attempts", Role::kViewer,
                "Each start of each shard", {.answer = "By number."}),
      MakeRoute(
          StreamEvents, "streamEvents", "GET /v1/runs/{runId}/events", Role::kViewer,
          "Results as they are stored",
          {.description = "Server-sent events. `result` holds a Result, and its id is the result's "
                          "`sequence`. `run` holds the Run whenever that has changed. `end` comes "
                          "last, after the verdict: a stream that closes without it was cut, and "
                          "is to be opened again with the last id.",
           .answer = "Events, and a comment every 15 seconds.",
           .content_type = "text/event-stream"}),
      MakeRoute(StreamLog, "streamLog", "GET /v1/runs/{runId}/attempts/{attempt}/log/events",
                Role::kViewer, "A shard attempt's log as it grows",
                {.description = "Server-sent events. `log` holds a JSON string, and its id is the "
                                "offset that follows it. `end` comes once the attempt has ended.",
                 .answer = "Events, and a comment every 15 seconds.",
                 .content_type = "text/event-stream",
                 .slow = true})};
}

}  // namespace assay
