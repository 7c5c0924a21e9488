#include "model/test_result.h"
#include "schema/table.h"

namespace assay {

schema::Table Signature::Fields() {
  using T = Signature;
  return {Required("kind", &T::kind), Required("statement", &T::statement),
          Required("message", &T::message)};
}

schema::Table FailureIdentity::Fields() {
  using T = FailureIdentity;
  return {Stored("signature", &T::signature), Stored("waiver", &T::waiver),
          Stored("values", &T::values), Stored("unreached", &T::unreached)};
}

schema::Table Observation::Fields() {
  using T = Observation;
  return {Stored("unit", &T::unit),
          Stored("test", &T::test),
          Stored("occurrence", &T::occurrence),
          Stored("outcome", &T::outcome),
          Stored("cause", &T::cause),
          Stored("reran", &T::reran),
          Stored("unconfirmed", &T::unconfirmed),
          Stored("kind", &T::kind),
          Stored("statement", &T::statement),
          Stored("waiver", &T::waiver),
          Stored("duration", &T::duration),
          Stored("message", &T::message),
          Stored("output", &T::output),
          Stored("reproduce", &T::reproduce),
          Stored("isNew", &T::is_new),
          Stored("final", &T::final),
          Stored("shard", &T::shard),
          Stored("reused", &T::reused)};
}

schema::Table TestResult::Fields() {
  using T = TestResult;
  return {Required("sequence", &T::sequence),
          Stored("unit", &T::unit),
          Required("test", &T::test),
          Optional("occurrence", &T::occurrence),
          Required("attempt", &T::attempt),
          Required("outcome", &T::outcome),
          Required("failureCause", &T::cause, schema::Named<Cause>("Cause")).StoredAs("cause"),
          Required("previousAttemptCause", &T::previous_cause, schema::Named<Cause>("Cause"))
              .StoredAs("previousCause"),
          Stored("afterInterruption", &T::after_interruption),
          Stored("blame", &T::blame),
          Optional("reranByFramework", &T::reran).StoredAs("reran"),
          Stored("shardAttempt", &T::shard_attempt),
          Required("shardIndex", &T::shard).StoredAs("shard"),
          Required("node", &T::node),
          Required("durationMs", &T::duration).StoredAs("duration"),
          Optional("message", &T::message),
          Stored("reproduce", &T::reproduce),
          Computed("quarantine",
                   [](const T& result) { return result.blame ? result.blame->waiver : ""; })
              .OmittedIfEmpty()
              .Doc("The one that covered this failure."),
          Optional("reusedFrom", &T::reused_from).Doc("The id of the run that really ran it.")};
}

schema::Table InterruptedUnit::Fields() {
  using T = InterruptedUnit;
  return {Stored("unit", &T::unit), Stored("shardAttempt", &T::shard_attempt),
          Stored("cause", &T::cause), Stored("message", &T::message)};
}

}  // namespace assay
