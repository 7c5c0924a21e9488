#include "features/onboarding/cli/draft_text.h"

#include <utility>

#include "base/text.h"
#include "schema/json.h"

namespace assay {
namespace {

constexpr std::string_view kGithubStep =
    R"(# In a job of .github/workflows/*.yml, after the checkout:
- name: Test
  run: COMMAND
  env:
    ASSAY_SERVER: ${{ vars.ASSAY_SERVER }}
    ASSAY_TOKEN: ${{ secrets.ASSAY_TOKEN }}
)";

constexpr std::string_view kGitlabStep =
    R"(# In .gitlab-ci.yml, with ASSAY_SERVER and ASSAY_TOKEN among the project's variables:
assay:
  stage: test
  script: COMMAND
  artifacts:
    when: always
    reports:
      junit: assay-junit.xml
)";

constexpr std::string_view kJenkinsStep =
    R"(// Among the Jenkinsfile's stages, with ASSAY_SERVER set and a secret text named assay-token:
stage('Test') {
  environment { ASSAY_TOKEN = credentials('assay-token') }
  steps { sh '''COMMAND''' }
  post { always { junit 'assay-junit.xml' } }
}
)";

std::string SuiteText(const Draft& draft) {
  std::string text = Format("  {}:  # found by {}\n    command: {}\n", YamlText(draft.name.c_str()),
                            PrintableLine(draft.because), YamlText(draft.command.c_str()));
  if (!draft.setup.empty()) {
    text += Format("    # This runs once, before all shards.\n    build: {}\n",
                   YamlText(draft.setup.c_str()));
  }
  text +=
      "    shards: auto                       # or a number; auto goes by the last run's times\n"
      "    resources: {cpu: 1, memory: 2Gi}   # for each shard; `assay check` compares real use\n"
      "    timeout: 30m                       # for the whole run\n"
      "    testTimeout: 5m                    # for each test\n"
      "    # reuse: true                      # run only the tests that a change can reach\n"
      "    # image: NAME@sha256:HEX           # on Kubernetes\n";
  if (draft.isolates_tests)
    text += "    splitBy: test                      # each test has a process to itself anyway\n";
  if (!draft.cache_paths.empty() && !draft.cache_key.empty()) {
    text += Format(
        "    # A server keeps these for as long as the key's files stay the same.\n"
        "    cache: {{paths: {}, key: {}}}\n",
        YamlText(ArrayOf(draft.cache_paths)), YamlText(ArrayOf(draft.cache_key)));
  }
  if (!draft.full_run_on.empty()) {
    text += Format(
        "    # With --changed-since, a change to one of these runs every test.\n"
        "    fullRunOn: {}\n",
        YamlText(ArrayOf(draft.full_run_on)));
  }
  return text;
}

}  // namespace

CiKind CiOf(const Repository& repository) {
  if (repository.Has(".gitlab-ci.yml")) return CiKind::kGitlab;
  return repository.Has("Jenkinsfile") ? CiKind::kJenkins : CiKind::kGithub;
}

std::string CiStep(CiKind kind, const std::string& suite_file) {
  constexpr std::array kSteps = {kGithubStep, kGitlabStep, kJenkinsStep};
  constexpr std::string_view kPlace = "COMMAND";
  std::string step(kSteps.at(std::to_underlying(kind)));
  const std::string file = suite_file.empty() ? "" : " -f " + PrintableLine(ShellQuote(suite_file));
  return step.replace(step.find(kPlace), kPlace.size(),
                      Format("assay run{} --junit assay-junit.xml", file));
}

std::string SuiteFileText(std::span<const Draft> drafts, std::string_view ci_step) {
  std::string text =
      "# `assay run` runs these suites, and `assay check` says what could be better.\n"
      "# `assay schema suite` gives an editor every key.\n"
      "suites:\n";
  for (const Draft& draft : drafts) text += SuiteText(draft) + "\n";
  text += "# The CI step. Without ASSAY_SERVER and ASSAY_TOKEN, tests run on the CI machine.\n#\n";
  for (const std::string_view line : Split(Trim(ci_step), '\n')) text += Format("#   {}\n", line);
  return text;
}

}  // namespace assay
