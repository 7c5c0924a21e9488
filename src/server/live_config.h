#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/files.h"
#include "base/result.h"
#include "model/config.h"

namespace assay {

// platform.yaml, read again when it changes. A bad file leaves the last good one in force.
class LiveConfig {
 public:
  // May adjust a configuration, and puts it to use. A failure must change nothing.
  using Apply = std::function<Result<>(Config&)>;

  // Without a file, the defaults.
  static Result<Config> Read(const Path& file);

  // `read` is called whenever `file` has changed.
  LiveConfig(Path file, std::function<Result<Config>()> read)
      : file_(std::move(file)), read_(std::move(read)) {}

  // The only call that is safe from any thread. Null until a Load has succeeded.
  [[nodiscard]] std::shared_ptr<const Config> Get() const;
  Result<> Load(const Apply& apply);
  // True once a change has stood for two calls, since an editor may be halfway through writing.
  bool Changed();

 private:
  [[nodiscard]] std::optional<std::string> Text() const;

  const Path file_;
  const std::function<Result<Config>()> read_;
  std::optional<std::string> loaded_;
  std::optional<std::string> last_seen_;
  mutable std::mutex mutex_;  // Guards config_.
  std::shared_ptr<const Config> config_;
};

}  // namespace assay
