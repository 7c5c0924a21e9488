#include "formats/suite_file.h"

#include <algorithm>

#include "base/text.h"
#include "formats/suite_reading.h"
#include "formats/yaml_reading.h"

namespace assay {
namespace {

using yaml::Entry;

constexpr std::size_t kMaxSuiteFileBytes = 4U << 20U;
constexpr std::string_view kExample = "suites: {unit: {command: pytest}}";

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
