#include "model/protocol.h"
#include "schema/table.h"

namespace assay {

schema::Table JoinRequest::Fields() {
  using T = JoinRequest;
  return {Stored("cluster", &T::cluster), Stored("job", &T::job), Stored("token", &T::token)};
}

schema::Table JoinResponse::Fields() {
  using T = JoinResponse;
  return {Stored("data", &T::data), Stored("dataCache", &T::data_cache)};
}

schema::Table Claim::Fields() {
  using T = Claim;
  return {Stored("runId", &T::run_id),
          Stored("suite", &T::suite),
          Stored("shard", &T::shard),
          Stored("shards", &T::shards),
          Stored("timeLeft", &T::time_left),
          Stored("leaseLength", &T::lease_length),
          Stored("inPod", &T::in_pod),
          Stored("wantsSourceDigest", &T::wants_source_digest),
          Stored("source", &T::source),
          Stored("variables", &T::variables),
          Stored("secrets", &T::secrets),
          Stored("refusesRetryLoops", &T::refuses_retry_loops),
          Stored("attempt", &T::attempt),
          Stored("sole", &T::sole),
          Stored("sharedFolder", &T::shared_folder),
          Stored("isolate", &T::isolate),
          Stored("mayBePartial", &T::may_be_partial),
          Stored("plainCommand", &T::plain_command),
          Stored("builtBy", &T::built_by)};
}

schema::Table Pin::Fields() {
  using T = Pin;
  return {Stored("commit", &T::commit)};
}

schema::Table ListingReply::Fields() {
  using T = ListingReply;
  return {Stored("accepted", &T::accepted), Stored("planIndex", &T::plan_index),
          Stored("section", &T::section),   Stored("workers", &T::workers),
          Stored("shards", &T::shards),     Stored("reuses", &T::reuses)};
}

schema::Table Step::Fields() {
  using T = Step;
  return {Stored("unit", &T::unit), Stored("replay", &T::replay)};
}

schema::Table Part::Fields() {
  using T = Part;
  return {Stored("attempt", &T::attempt), Stored("number", &T::number),
          Stored("section", &T::section), Stored("retry", &T::retry)};
}

schema::Table CloseRequest::Fields() {
  using T = CloseRequest;
  return {Stored("sections", &T::sections), Stored("start", &T::start), Stored("more", &T::more)};
}

schema::Table FinalFailure::Fields() {
  using T = FinalFailure;
  return {Stored("unit", &T::unit), Stored("test", &T::test), Stored("occurrence", &T::occurrence),
          Stored("excused", &T::excused)};
}

schema::Table CloseReply::Fields() {
  using T = CloseReply;
  return {Stored("action", &T::action),
          Stored("passed", &T::passed),
          Stored("startPassed", &T::start_passed),
          Stored("empty", &T::empty),
          Stored("first", &T::first),
          Stored("parts", &T::parts),
          Stored("failures", &T::failures)};
}

schema::Table Batch::Fields() {
  using T = Batch;
  return {Stored("steps", &T::steps), Stored("repeated", &T::repeated), Stored("stop", &T::stop),
          Stored("failures", &T::failures), Stored("closing", &T::closing)};
}

schema::Table Finish::Fields() {
  using T = Finish;
  return {Stored("ending", &T::ending), Stored("message", &T::message), Stored("used", &T::used),
          Stored("closed", &T::closed), Stored("mainDied", &T::main_died)};
}

schema::Table WorkerExit::Fields() {
  using T = WorkerExit;
  return {Stored("section", &T::section), Stored("worker", &T::worker),
          Stored("ending", &T::ending), Stored("message", &T::message),
          Stored("cutShort", &T::cut_short)};
}

schema::Table Overhead::Fields() {
  using T = Overhead;
  return {Stored("unit", &T::unit), Stored("duration", &T::duration)};
}

schema::Table Report::Fields() {
  using T = Report;
  return {Stored("sequence", &T::sequence),
          Stored("log", &T::log),
          Stored("setup", &T::setup),
          Stored("notes", &T::notes),
          Stored("errors", &T::errors),
          Stored("observations", &T::observations),
          Stored("accounted", &T::accounted),
          Stored("crashed", &T::crashed),
          Stored("sourceDigest", &T::source_digest),
          Stored("filters", &T::filters),
          Stored("wantsWork", &T::wants_work),
          Stored("finish", &T::finish),
          Stored("built", &T::built),
          Stored("parts", &T::parts),
          Stored("overheads", &T::overheads),
          Stored("empty", &T::empty),
          Stored("exits", &T::exits),
          Stored("section", &T::section),
          Stored("worker", &T::worker),
          Stored("closing", &T::closing),
          Stored("leaving", &T::leaving)};
}

}  // namespace assay
