#pragma once

#include <map>
#include <optional>
#include <string>

#include "execution/executor.h"
#include "platform/run_state.h"

namespace assay {

// Ties runners to their shard attempts: it ends an attempt whose runner has gone or fallen silent,
// and ends a runner whose attempt must stop. A lease's id is the digest of its token.
class Leases {
 public:
  struct Lease {
    RunState* run = nullptr;
    int attempt = 0;
    TimePoint renewed;
    std::optional<TimePoint> asked_to_stop;
  };

  explicit Leases(Executor& executor) : executor_(executor) {}

  // A runner that cannot be started is an attempt that was lost.
  void Start(RunState& run, ShardAttempt attempt);
  // Gives the runners of a resumed run a whole lease in which to be heard from.
  void Adopt(RunState& run, TimePoint now);
  void Reconcile(TimePoint now);

  // Null for a token that holds none.
  Lease* Find(const std::string& token);
  [[nodiscard]] bool AnyOf(const RunState& run) const;

 private:
  void Watch(const std::string& id, Lease& lease, TimePoint now);

  Executor& executor_;
  std::map<std::string, Lease> leases_;  // By id, until the runner has gone.
};

}  // namespace assay
