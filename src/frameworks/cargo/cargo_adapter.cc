#include "frameworks/cargo/cargo_adapter.h"

#include "frameworks/cargo/cargo_command.h"
#include "frameworks/cargo/cargo_onboarding.h"
#include "frameworks/cargo/cargo_test_adapter.h"
#include "frameworks/cargo/nextest_adapter.h"

namespace assay {
namespace {

std::optional<std::size_t> FindCargo(const Command& command, const Environment& /*environment*/) {
  // That one makes its own report, under the contract of `command`.
  if (command.Text().contains("XML_OUTPUT_FILE")) return std::nullopt;
  const auto call = FindCargoCall(command);
  return call ? std::optional(call->word) : std::nullopt;
}

std::unique_ptr<Adapter> MakeCargoAdapter(Shard& shard) {
  const auto call = FindCargoCall(shard.claim().suite.command);
  return call && call->nextest ? MakeNextestAdapter(shard) : MakeCargoTestAdapter(shard);
}

}  // namespace

Framework Cargo() {
  return {.name = "cargo",
          .find_in = FindCargo,
          .make = MakeCargoAdapter,
          .draft = DraftCargoSuites,
          .find_retries = FindCargoRetries};
}

}  // namespace assay
