#pragma once

#include "platform/host.h"
#include "platform/secrets.h"

namespace assay {

// The server that leads. It drives every run that was submitted to any server of its database.
class ServerHost final : public Host {
 public:
  ServerHost(Store& store, const Vault& vault) : store_(store), vault_(vault) {}

  [[nodiscard]] bool Owns(const RunPulse& run) const override { return run.on_server; }
  Result<std::optional<std::string>> Reserve(const Config& config, const Run& run,
                                             const ShardAttempt& attempt,
                                             const Resources& used) override;
  Result<> Equip(const Config& config, const Run& run, Claim& claim) override;
  void Release(const Run& /*run*/) override {}

 private:
  Store& store_;
  const Vault& vault_;
};

}  // namespace assay
