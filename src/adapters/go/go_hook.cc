#include "adapters/go/go_hook.h"

#include <filesystem>

#include "adapters/adapter.h"
#include "base/text.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr const char* kGoRootVariable = "ASSAY_GO_HOOK";
constexpr std::string_view kGoSettingsCopy = "go.env";

std::string GoVariable(const Environment& environment, const std::string& name) {
  const auto found = environment.find(name);
  return found == environment.end() ? "" : found->second;
}

// The text of the file that `go env -w` writes.
std::string GoSettings(const Environment& environment) {
  Path file = GoVariable(environment, "GOENV");
  if (file == "off") return "";
  if (file.empty()) {
    const Path config = GoVariable(environment, "XDG_CONFIG_HOME");
    file = (config.empty() ? Path(GoVariable(environment, "HOME")) / ".config" : config) / "go/env";
  }
  return ReadFile(file, kMaxConfigBytes).value_or("");
}

std::string ExecFlagUnder(const Path& root) {
  return "-exec=" + (root / "stand-ins" / kGoExecStandIn).native();
}

}  // namespace

// GOFLAGS is left unset where it can be, since make would take it for a variable of its own: it
// would pass over `GOFLAGS ?= -race`, and export a GOFLAGS that was meant for a command line.
Hook GoHook(const HookSite& site) {
  Hook hook{.defaults = {{kGoRootVariable, site.root}}, .programs = {"go"}};
  const std::string flag = ExecFlagUnder(site.root);
  if (!GoVariable(site.environment, "GOFLAGS").empty()) {
    hook.prefixes["GOFLAGS"] = flag + " ";
    return hook;
  }
  const std::string flags(Trim(Format("{} {}", flag, GoFlagsIn(site.environment))));
  const Path copy = site.root / kGoSettingsCopy;
  // The user's settings may hold a proxy's password, and a script is for its owner alone.
  if (!site.environment.contains("GOENV") &&
      WriteScript(copy, Format("{}\nGOFLAGS={}\n", GoSettings(site.environment), flags))) {
    hook.defaults["GOENV"] = copy;
    hook.rewrite = [flag](Command command) {
      return KeepingPrefix(std::move(command), "GOFLAGS", flag + " ");
    };
  } else {
    hook.prefixes["GOFLAGS"] = flags + " ";
  }
  return hook;
}

Path GoHookRoot(const Environment& environment) { return GoVariable(environment, kGoRootVariable); }

Path GoExecPath(const Environment& environment) {
  const Path root = GoHookRoot(environment);
  return root.empty() ? root : root / "stand-ins" / kGoExecStandIn;
}

std::string GoExecFlag(const Environment& environment) {
  return ExecFlagUnder(GoHookRoot(environment));
}

Environment WithGoHook(Environment environment) {
  const std::string flags = GoVariable(environment, "GOFLAGS");
  const std::string flag = GoExecFlag(environment);
  if (!GoHookRoot(environment).empty() && !flags.empty() && !flags.contains(flag)) {
    environment["GOFLAGS"] = Format("{} {}", flag, flags);
  }
  return environment;
}

Environment WithoutGoHook(Environment environment) {
  const Path root = GoHookRoot(environment);
  if (root.empty()) return environment;
  if (GoVariable(environment, "GOENV") == root / kGoSettingsCopy) environment.erase("GOENV");
  const std::string flag = ExecFlagUnder(root);
  std::string flags = GoVariable(environment, "GOFLAGS");
  for (std::size_t at = 0; (at = flags.find(flag)) != std::string::npos;) {
    environment["GOFLAGS"] = flags.erase(at, flag.size() + 1);
    if (flags.empty()) environment.erase("GOFLAGS");
  }
  environment.erase(kGoRootVariable);
  return environment;
}

std::string GoSetting(const Environment& environment, const std::string& name) {
  const std::string key = name + "=";
  std::string value = GoVariable(environment, name);
  if (!value.empty()) return value;
  const std::string settings = GoSettings(environment);
  for (const std::string_view line : Split(settings, '\n')) {
    if (line.starts_with(key)) value = line.substr(key.size());
  }
  return value;
}

}  // namespace assay
