#include "frameworks/go/go_build.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "frameworks/adapter.h"
#include "frameworks/go/go_build_output.h"

namespace assay {
namespace {

constexpr std::string_view kGoHookSource =
#include "frameworks/go/assay_go_hook.sh.inc"
    ;
constexpr std::string_view kGoLinkSource =
#include "frameworks/go/assay_go_link.sh.inc"
    ;

// In GOFLAGS they reach `go test` through any wrapper. A plain path also comes through make.
std::string GoHookFlags(const Shard& shard, const LaunchHook& hook) {
  const std::string& path = hook.path().native();
  if (ShellQuote(path) != path) return Format("'-exec={}' ", LaunchHook::kCommand);
  const std::optional<Path> shared = shard.shared_folder();
  const Path link = hook.path().parent_path() / "link";
  const bool shares_links =
      shared && WriteScript(link, Format("#!/bin/sh\nprograms={}\n{}",
                                         ShellQuote((*shared / "go").native()), kGoLinkSource));
  return Format("-exec={} {}", path, shares_links ? Format("-toolexec={} ", link.native()) : "");
}

// The variable hides what `go env -w` has set, so it must start from that.
std::string UsersGoFlags(Shard& shard) {
  const auto set = shard.environment().find("GOFLAGS");
  if (set != shard.environment().end() && !set->second.empty()) return set->second;
  const Command& command = shard.claim().suite.command;
  const auto word = FindWord(command, {"go"});
  std::string flags;
  shard.Run({.argv = {word ? command.RoughWords()[*word] : "go", "env", "GOFLAGS"},
             .on_data = [&](std::string_view line) { flags = line; }});
  return flags;
}

void RemoveGoHook(Environment& environment, const std::string& hook_flags) {
  std::string& flags = environment["GOFLAGS"];
  RE2::GlobalReplace(&flags, RE2::QuoteMeta(hook_flags), "");
  if (flags.empty()) environment.erase("GOFLAGS");
}

// By a pipe, or a later step of the shell line.
bool MayHideExitCode(const Command& command) {
  std::string line(Trim(command.shell));
  RE2::GlobalReplace(&line, R"('[^']*'|"[^"]*"|\\\n)", "");
  return RE2::PartialMatch(line, R"((?:go(?: -C \S+)? +test|gotestsum)[^;|\n]*[;|\n])");
}

Result<std::vector<GoPackage>> ReadGoPackages(const LaunchHook& hook, const std::string& hook_flags,
                                              const Command& command, const GoBuildOutput& output) {
  std::vector<RecordedLaunch> launches = ASSAY_TRY(hook.Launches());
  if (output.judged() > launches.size()) {
    return Invalid(
        "go test ran the tests by itself; a wrapper must pass on GOFLAGS and ASSAY_HOOK, and may "
        "only add to GOFLAGS");
  }
  if (output.judged() < launches.size() && MayHideExitCode(command)) {
    return Invalid(
        "the command hides go test's output and may hide its exit code, so a package that does not "
        "build could go unseen; end it with go test, and use assay's --junit for a report");
  }
  std::vector<GoPackage> packages;
  for (RecordedLaunch& launch : launches) {
    RemoveGoHook(launch.environment, hook_flags);
    packages.push_back(ASSAY_TRY(ReadGoPackage(std::move(launch))));
  }
  std::ranges::stable_sort(packages, {}, &GoPackage::name);
  return packages;
}

}  // namespace

std::optional<std::vector<GoPackage>> BuildGoPackages(Shard& shard) {
  const Command& command = shard.claim().suite.command;
  if (RE2::PartialMatch(command.Text(), R"(\btest\s(?:[^;&|]*\s)?'?--?exec[\s=])")) {
    shard.GiveUp(Cause::kEnvironment,
                 "Assay needs go test's -exec for itself; leave it out, or set `report: none`");
    return std::nullopt;
  }
  if (RefuseLaterSteps(shard, R"(\bgo(?: -C \S+)? +test\b|\bgotestsum\b)")) return std::nullopt;
  const auto hook = LaunchHook::Write(shard.NewFile("go"), kGoHookSource);
  if (!hook) {
    shard.GiveUp(Cause::kPlatform, hook.error().message);
    return std::nullopt;
  }
  const std::string hook_flags = GoHookFlags(shard, *hook);
  GoBuildOutput output;
  const Termination end =
      shard.Run({.argv = KeepingPrefix(command, "GOFLAGS", hook_flags).Argv(),
                 .variables = {{"GOFLAGS", hook_flags + UsersGoFlags(shard)},
                               {LaunchHook::kVariable, hook->path()}},
                 .on_output = [&](std::string_view line) { output.Hear(line); }});
  if (!end.Disturbed()) {
    for (SuiteError& error : output.Errors()) shard.AddError(std::move(error));
  }
  if (!shard.Conclude({.failure_code = 1})) return std::nullopt;

  auto packages = ReadGoPackages(*hook, hook_flags, command, output);
  if (packages) return std::move(*packages);
  shard.GiveUpOn(packages.error());
  return std::nullopt;
}

}  // namespace assay
