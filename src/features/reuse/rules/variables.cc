#include "features/reuse/rules/variables.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/crypto.h"
#include "base/text.h"

namespace assay::reuse {
namespace {

// docs/engineers/reuse.md lists these for users.
// clang-format off
constexpr std::array kNoInputs = {
    // Assay's own.
    "ASSAY_*", "TEST_TMPDIR", "TEST_INFRASTRUCTURE_FAILURE_FILE", "TEST_PREMATURE_EXIT_FILE",
    "XML_OUTPUT_FILE", "*TEST_SHARD_INDEX", "*TEST_TOTAL_SHARDS", "*TEST_SHARD_STATUS_FILE",
    "TRACEPARENT", "TRACESTATE",
    // The shell's, and those of its terminal and its machine.
    "_", "PWD", "OLDPWD", "SHLVL", "HOSTNAME", "SSH_*", "*_SESSION_ID", "WINDOWID", "TMUX*", "STY",
    "GPG_TTY", "VSCODE_*", "INVOCATION_ID", "JOURNAL_STREAM", "SYSTEMD_EXEC_PID", "KUBERNETES_*",
    // What CI systems say of the job and its commit.
    "GITHUB_RUN_*", "GITHUB_SHA", "GITHUB_WORKFLOW*", "GITHUB_*REF*", "GITHUB_*ACTOR*",
    "GITHUB_EVENT_*", "GITHUB_JOB", "GITHUB_ACTION", "GITHUB_ACTION_*", "GITHUB_ENV", "GITHUB_PATH",
    "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY", "RUNNER_NAME", "RUNNER_TRACKING_ID",
    "ACTIONS_*", "CI_JOB_*", "CI_PIPELINE_*", "CI_COMMIT_*", "CI_MERGE_REQUEST_*", "CI_RUNNER_*",
    "CI_CONCURRENT_*", "CI_REGISTRY_PASSWORD", "CI_REPOSITORY_URL", "CI_DEPENDENCY_PROXY_PASSWORD",
    "CI_OPEN_MERGE_REQUESTS", "GITLAB_USER_*", "BUILDKITE_*", "CIRCLE_*", "BUILD_ID",
    "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "BUILD_DISPLAY_NAME", "RUN_*_URL", "EXECUTOR_NUMBER",
    "NODE_NAME", "JENKINS_*COOKIE", "GIT_COMMIT", "GIT_PREVIOUS_*", "GIT_BRANCH"};
// clang-format on

// Package managers put node_modules/.bin of each folder above the tree on the PATH. A program that
// is looked for there is an input by its own path.
std::string WithoutFoldersAbove(std::string_view search, const Places& places) {
  constexpr std::string_view kPrograms = "node_modules/.bin";
  std::string kept;
  for (const std::string_view folder : Split(search, ':')) {
    if (!folder.ends_with(kPrograms) ||
        !places.tree.starts_with(folder.substr(0, folder.size() - kPrograms.size())))
      kept.append(folder).push_back(':');
  }
  return kept;
}

}  // namespace

bool IsOfSurroundings(std::string_view fact) {
  return fact.starts_with(kVariableFact) || fact == kVersionFact || fact == kUserFact;
}

std::string FactDigest(std::string_view value) { return Sha256::Of(value).substr(0, 32); }

void AddVariables(const std::map<std::string, std::string>& variables,
                  const std::map<std::string, std::string>& inherited,
                  std::span<const std::string> ignored, const Places& places, Facts& facts) {
  for (const auto& [name, value] : variables) {
    const auto matches = [&](std::string_view pattern) {
      return fnmatch(pattern.data(), name.c_str(), 0) == 0;  // NOLINT: each ends with a NUL.
    };
    if (std::ranges::any_of(kNoInputs, matches) || std::ranges::any_of(ignored, matches)) continue;
    const auto outer = inherited.find(name);
    const bool is_inherited = outer != inherited.end() && outer->second == value;
    facts[std::string(is_inherited ? kVariableFact : "the suite's variable ") + name] =
        FactDigest(places.Portable(name == "PATH" ? WithoutFoldersAbove(value, places) : value));
  }
}

}  // namespace assay::reuse
