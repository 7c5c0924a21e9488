#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "model/protocol.h"

namespace assay {

// What the shards of a run that share a folder know of its one build. The first of them builds and
// lists. The others must not: Maven would remove classes that a neighbour is running.
class SharedBuild {
 public:
  // Waits while another shard builds in `root`. Others wait in turn until this is destroyed.
  static Result<SharedBuild> Enter(const Path& root, const Claim& claim);

  // It lasts for the run.
  [[nodiscard]] const Path& folder() const { return folder_; }
  // Lines of JSON, once a shard has built.
  [[nodiscard]] std::optional<std::string> Recall() const;
  [[nodiscard]] Result<> Remember(std::string_view listing) const;

 private:
  SharedBuild(Descriptor lock, Path folder) : lock_(std::move(lock)), folder_(std::move(folder)) {}

  Descriptor lock_;
  Path folder_;
};

}  // namespace assay
