#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "base/files.h"

namespace assay {

// What this process's control groups allow it, where they set a limit.
std::optional<std::int64_t> CgroupMemoryBytes();
std::optional<std::int64_t> CgroupMilliCpu();

// A control group, of version 1 or 2, that caps the memory of the processes that join it.
class MemoryLimit {
 public:
  // The error says why this machine does not allow it.
  static Result<std::unique_ptr<MemoryLimit>> Create(std::int64_t bytes);
  MemoryLimit(const MemoryLimit&) = delete;
  MemoryLimit& operator=(const MemoryLimit&) = delete;
  ~MemoryLimit();

  // For ProcessSpec::cgroup_fd.
  [[nodiscard]] int members_fd() const { return members_.get(); }
  // How many processes the kernel has killed for going over the limit.
  [[nodiscard]] std::int64_t Kills() const;

 private:
  explicit MemoryLimit(Path folder) : folder_(std::move(folder)) {}

  Path folder_;
  Path events_;
  Descriptor members_;
};

}  // namespace assay
