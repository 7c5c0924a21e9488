#include "engine/shard_demand.h"

#include <algorithm>

#include "engine/planner.h"

namespace assay {

std::vector<int> ShardsWithWork(const Run& run, const Attempts& attempts, const Sections& sections,
                                const FrameworkStarts& starts, bool built) {
  if (starts.closing().over()) return {};
  std::vector<int> wanted;
  std::vector<int> idle;
  std::size_t on_their_way = 0;
  for (int index = 0; index < std::ssize(attempts.shards()); ++index) {
    const ShardState& shard = attempts.shards()[index];
    const bool expected = sections.empty() || sections.HasReservation(index);
    if (shard.live_attempt != 0) {
      const AttemptState& attempt = attempts[shard.live_attempt];
      if (!expected && !attempt.asked && !attempt.record.preempted) ++on_their_way;
    } else if (!shard.retired) {
      (expected ? wanted : idle).push_back(index);
    }
  }
  std::size_t free = sections.FreeGroups();
  // With no test left to run, one more start closes the run.
  if (free == 0 && wanted.empty() && attempts.live() == 0 && starts.NeedsClosing()) free = 1;
  idle.resize(std::min(idle.size(), free - std::min(free, on_their_way)));
  wanted.insert(wanted.end(), idle.begin(), idle.end());

  // One runner builds for all.
  const bool must_build = !run.suite.build.empty() && !built;
  const bool must_list = sections.empty() && ListsAlone(run);
  if (must_build || must_list)
    wanted.resize(attempts.live() > 0 ? 0 : std::min<std::size_t>(wanted.size(), 1));
  return wanted;
}

}  // namespace assay
