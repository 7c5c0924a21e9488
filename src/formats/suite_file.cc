#include "formats/suite_file.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "formats/suite_settings.h"
#include "formats/yaml_reading.h"

namespace assay {
namespace {

using yaml::Entry;

constexpr std::size_t kMaxSuiteFileBytes = 4U << 20U;
constexpr std::string_view kExample = "suites: {unit: {command: pytest}}";

Result<> ReadResources(const Entry& entry, Suite& suite) {
  const std::vector<std::string> keys = {"cpu", "memory"};
  const auto members = ASSAY_TRY(yaml::Mapping(entry, "{cpu: 2, memory: 4Gi}", keys));
  for (const Entry& member : members) {
    const std::string value = ASSAY_TRY(yaml::Scalar(member));
    if (member.key == "cpu") {
      suite.resources.milli_cpu = ASSAY_TRY(member.Locate(ParseMilliCpu(value)));
    } else {
      suite.resources.memory_bytes = ASSAY_TRY(member.Locate(ParseMemoryBytes(value)));
    }
  }
  return {};
}

Result<> ReadEnv(const Entry& entry, Suite& suite) {
  const auto members = ASSAY_TRY(yaml::Mapping(entry, "{TZ: UTC}"));
  for (const Entry& member : members) {
    if (member.key.empty() || member.key.contains('=')) {
      return member.Refuse("a variable is written NAME: value");
    }
    suite.env[member.key] = ASSAY_TRY(yaml::Scalar(member));
  }
  return {};
}

Result<> ReadPatterns(const Entry& entry, Suite& suite) {
  suite.environment_patterns = ASSAY_TRY(yaml::Scalars(entry));
  for (const std::string& pattern : suite.environment_patterns) {
    const RE2 compiled(pattern, RE2::Quiet);
    if (!compiled.ok()) {
      return entry.Refuse(Format("'{}' is not an RE2 pattern: {}", pattern, compiled.error()));
    }
    if (RE2::PartialMatch("", compiled)) {
      return entry.Refuse(Format("'{}' matches every failure; name the text to look for", pattern));
    }
  }
  return {};
}

// One machine is the only place, so there is nothing to choose.
Result<> ReadPlacement(const Entry& entry, Suite& /*suite*/) {
  const std::vector<std::string> keys = {"clusterAffinity", "clusterTolerations"};
  ASSAY_TRY(yaml::Mapping(entry, "{clusterAffinity: {clusterNames: [east]}}", keys));
  return {};
}

Result<> ReadSetting(const Entry& entry, Suite& suite, std::span<const std::string> frameworks) {
  const std::map<std::string, Command*> commands = {
      {"command", &suite.command}, {"setup", &suite.setup}, {"list", &suite.list}};
  const auto command = commands.find(entry.key);
  if (command != commands.end() && !entry.value.IsScalar()) {
    if (!entry.value.IsSequence() || entry.value.size() == 0) {
      return entry.Refuse(
          "expected a shell line such as `pytest -x`, or a list such as [pytest, -x]");
    }
    command->second->words = ASSAY_TRY(yaml::Scalars(entry));
    return {};
  }
  const std::string value = ASSAY_TRY(yaml::Scalar(entry));
  return entry.Locate(SetSuiteKey(suite, entry.key, value, frameworks));
}

Result<Suite> ReadSuite(const Entry& entry, std::span<const std::string> frameworks) {
  const std::map<std::string, Result<> (*)(const Entry&, Suite&)> sections = {
      {"resources", ReadResources},
      {"env", ReadEnv},
      {"environmentPatterns", ReadPatterns},
      {"placement", ReadPlacement}};
  std::vector<std::string> keys = ScalarSuiteKeys();
  for (const auto& [key, reader] : sections) keys.push_back(key);

  ASSAY_TRY(entry.Locate(CheckSuiteName(entry.key)));
  Suite suite{.name = entry.key};
  const auto members = ASSAY_TRY(yaml::Mapping(entry, "{command: pytest}", keys));
  for (const Entry& member : members) {
    const auto section = sections.find(member.key);
    ASSAY_TRY(section != sections.end() ? section->second(member, suite)
                                        : ReadSetting(member, suite, frameworks));
  }
  ASSAY_TRY(entry.Locate(CheckSuite(suite)));
  return suite;
}

Result<> CheckCertification(const Entry& entry, const std::vector<Suite>& suites) {
  const std::vector<std::string> keys = {"suites"};
  const auto members = ASSAY_TRY(yaml::Mapping(entry, "{suites: [unit]}", keys));
  for (const Entry& member : members) {
    const auto names = ASSAY_TRY(yaml::Scalars(member));
    for (const std::string& name : names) {
      if (std::ranges::count(suites, name, &Suite::name) == 0) {
        return member.Refuse(Format("this file has no suite '{}'", name));
      }
    }
  }
  return {};
}

Result<std::vector<Suite>> ReadDocument(const std::string& text,
                                        std::span<const std::string> frameworks) {
  const Entry root = ASSAY_TRY(yaml::Load(text));
  const std::vector<std::string> keys = {"suites", "certification"};
  const auto sections = ASSAY_TRY(yaml::Mapping(root, kExample, keys));
  std::vector<Suite> suites;
  if (const auto section = std::ranges::find(sections, "suites", &Entry::key);
      section != sections.end()) {
    const auto members = ASSAY_TRY(yaml::Mapping(*section, "{unit: {command: pytest}}"));
    for (const Entry& member : members) suites.push_back(ASSAY_TRY(ReadSuite(member, frameworks)));
  }
  if (suites.empty()) return root.Refuse(Format("there is no suite; the least is `{}`", kExample));
  if (const auto section = std::ranges::find(sections, "certification", &Entry::key);
      section != sections.end()) {
    ASSAY_TRY(CheckCertification(*section, suites));
  }
  return suites;
}

}  // namespace

Result<std::vector<Suite>> ParseSuiteFile(const std::string& text, std::string_view name,
                                          std::span<const std::string> frameworks) {
  auto suites = ReadDocument(text, frameworks);
  if (!suites) return Invalid("{}:{}", name, suites.error().message);
  return suites;
}

Result<std::vector<Suite>> ReadSuiteFile(const Path& path,
                                         std::span<const std::string> frameworks) {
  const std::string text = ASSAY_TRY(ReadFile(path, kMaxSuiteFileBytes));
  return ParseSuiteFile(text, path.string(), frameworks);
}

}  // namespace assay
