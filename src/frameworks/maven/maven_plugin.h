#pragma once

#include <string>

#include "frameworks/shard.h"

namespace assay {

// The Java that Assay brings into Maven, and into the JVMs that Surefire starts. It is compiled
// where it runs, with the JDK that Maven needs anyway, so that building Assay needs none.
class MavenPlugin {
 public:
  explicit MavenPlugin(Path folder) : folder_(std::move(folder)) {}

  // False when the shard must end.
  bool Compile(Shard& shard) const;
  [[nodiscard]] std::string MavenClassPath() const;
  [[nodiscard]] std::string TestClassPath() const;

 private:
  Path folder_;
};

}  // namespace assay
