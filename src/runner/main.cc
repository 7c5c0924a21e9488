#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "runner/shard_session.h"

namespace assay {
namespace {

constexpr const char* kUsage =
    "assay-runner runs one shard for the platform that starts it, which sets ASSAY_RUNNER_URL,\n"
    "ASSAY_RUNNER_TOKEN and ASSAY_RUNNER_SCRATCH. To run tests, use `assay run`.\n";

Finish PerformShard(const Claim& claim, Supervisor& supervisor, Uplink& uplink) {
  const auto site = TestSite::Create(claim, EnvironmentVariable(kRunnerScratchVariable));
  if (!site) return {.ending = Ending::kLost, .message = site.error().message};
  return ShardSession(claim, **site, supervisor, uplink).Perform();
}

// True when the shard attempt ended by itself, and the platform knows how.
Result<bool> Serve() {
  const auto supervisor = ASSAY_TRY(Supervisor::Create());
  auto client = ASSAY_TRY(HttpClient::Create(EnvironmentVariable(kRunnerUrlVariable)));
  // A lost lease stops the tests just as a signal from outside does.
  Uplink uplink(std::move(client), EnvironmentVariable(kRunnerTokenVariable),
                [] { kill(getpid(), SIGTERM); });
  const Result<Claim> claim = uplink.ClaimShard();
  if (!claim) return false;
  const Finish finish = PerformShard(*claim, *supervisor, uplink);
  return uplink.End(finish) && finish.ending != Ending::kLost;
}

}  // namespace
}  // namespace assay

int main(int argc, char** /*argv*/) try {
  if (argc > 1 || assay::EnvironmentVariable(assay::kRunnerUrlVariable).empty()) {
    static_cast<void>(std::fputs(assay::kUsage, stderr));
    return 2;
  }
  const assay::Result<bool> served = assay::Serve();
  if (!served)
    static_cast<void>(std::fprintf(stderr, "assay-runner: %s\n", served.error().message.c_str()));
  return served.value_or(false) ? 0 : 1;
} catch (const std::exception& error) {
  static_cast<void>(std::fprintf(stderr, "assay-runner: %s\n", error.what()));
  assay::KillDescendants();
  return 1;
}
