#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/secret_mask.h"
#include "model/limits.h"

namespace assay {

// A shard attempt's output, masked and within its cap: the start is passed on as it comes, and the
// end when the attempt is over.
class ShardLog {
 public:
  ShardLog(SecretMask mask, std::function<void(std::string_view)> sink,
           std::size_t cap = kMaxShardLogBytes)
      : mask_(std::move(mask)),
        sink_(std::move(sink)),
        tail_bytes_(std::min<std::size_t>(cap / 5, 2U << 20U)),
        head_room_(cap - tail_bytes_) {}

  void AddLine(std::string_view line);
  void Close();

  // What was written since the last Mark, as far as a test's output is kept.
  [[nodiscard]] const std::string& recent() const { return recent_; }
  void Mark() { recent_.clear(); }

 private:
  SecretMask mask_;
  std::function<void(std::string_view)> sink_;
  std::size_t tail_bytes_;
  std::size_t head_room_;
  std::string tail_;
  std::size_t past_head_ = 0;
  std::string recent_;
};

}  // namespace assay
