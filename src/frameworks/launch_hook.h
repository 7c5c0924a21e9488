#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frameworks/shard.h"

namespace assay {

// How a build tool would have started a test program.
struct RecordedLaunch {
  Path entry;  // The folder of the record, where a hook may leave more.
  Path folder;
  std::vector<std::string> argv;
  Environment environment;
};

// A script that a build tool starts in place of each test program. The user's command then only
// builds, once, and each batch starts the programs directly.
class LaunchHook {
 public:
  static constexpr const char* kVariable = "ASSAY_HOOK";
  // Runs the script in kVariable. It holds no path, since tools cut such a setting at blanks.
  static constexpr std::string_view kCommand = R"(/bin/sh -c .${IFS}"$ASSAY_HOOK" sh)";

  // `script` may call the function in assay_record_launch.sh.
  static Result<LaunchHook> Write(const Path& folder, std::string_view script);

  [[nodiscard]] const Path& path() const { return path_; }
  // In order of arrival.
  [[nodiscard]] Result<std::vector<RecordedLaunch>> Launches() const;

 private:
  explicit LaunchHook(Path path) : path_(std::move(path)) {}

  Path path_;
};

// The command ends before any test starts, so a step after the last `call`, an RE2 pattern, would
// judge what the tests have not yet done. Gives up if there is one.
bool RefuseLaterSteps(Shard& shard, std::string_view call);

// A file of words that each end in a null byte.
Result<std::vector<std::string>> ReadNullSeparated(const Path& file);

// Starts the recorded program with other arguments, in its own folder and environment.
Launch Relaunch(const Shard& shard, const RecordedLaunch& recorded,
                const std::vector<std::string>& arguments);

// From the suite's folder. Nothing for a path outside it.
std::optional<std::string> PathInSuite(const Path& path);

}  // namespace assay
