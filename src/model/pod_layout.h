#pragma once

#include <string_view>

// What a Job's pod and the runner in it agree on.

namespace assay::pod {

inline constexpr const char* kRunnerInImage = "/usr/bin/assay-runner";

// A volume of the first container and the tests' container.
inline constexpr const char* kFolder = "/assay";
inline constexpr const char* kRunner = "/assay/assay-runner";
// Read-only to the tests.
inline constexpr const char* kDataFolder = "/assay-data";
// Only the first container has it.
inline constexpr const char* kIdentityFolder = "/assay-identity";
inline constexpr const char* kAudience = "assay";

inline constexpr const char* kClusterVariable = "ASSAY_RUNNER_CLUSTER";
inline constexpr const char* kJobVariable = "ASSAY_RUNNER_JOB";
inline constexpr const char* kAuthorityVariable = "ASSAY_RUNNER_CA";

// The runner's one argument.
inline constexpr std::string_view kJoinMode = "join";
inline constexpr std::string_view kShardMode = "pod";
inline constexpr std::string_view kCacheMode = "data-cache";
inline constexpr std::string_view kCopyMode = "copy";  // It only copies itself to kRunner.
inline constexpr std::string_view kIdleMode = "idle";  // It only waits to be stopped.

inline constexpr int kCachePort = 7070;
// The first container's, when the suite's data is at fault.
inline constexpr int kBadDataExitCode = 3;

}  // namespace assay::pod
