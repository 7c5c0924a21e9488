#pragma once

#include <string>
#include <string_view>

#include "adapters/hook.h"

namespace assay {

inline constexpr std::string_view kGoExecStandIn = "go-exec";

// Intercepts `go` on the PATH, and sets a default -exec for a go that is called by its full path.
Hook GoHook(const HookSite& site);

// The path of the -exec stand-in. Empty where the hook is not installed.
Path GoExecPath(const Environment& environment);
// The folder that holds the hooks' files.
Path GoHookRoot(const Environment& environment);
// The word of GOFLAGS that names the -exec stand-in.
std::string GoExecFlag(const Environment& environment);

// Puts the default -exec back, where a script has replaced GOFLAGS.
Environment WithGoHook(Environment environment);
Environment WithoutGoHook(Environment environment);

// Returns a variable, or else what `go env -w` has set for it.
std::string GoSetting(const Environment& environment, const std::string& name);
inline std::string GoFlagsIn(const Environment& environment) {
  return GoSetting(environment, "GOFLAGS");
}

}  // namespace assay
