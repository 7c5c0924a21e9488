#include "frameworks/registry.h"

#include <algorithm>

#include "frameworks/command/command_adapter.h"
#include "frameworks/ctest/ctest_adapter.h"
#include "frameworks/gtest/gtest_adapter.h"
#include "frameworks/pytest/pytest_adapter.h"

namespace assay {
namespace {

// `command` recognises everything, so it comes last.
std::vector<Framework> Frameworks() { return {Pytest(), Ctest(), Gtest(), AnyCommand()}; }

}  // namespace

std::vector<std::string> FrameworkNames() {
  std::vector<std::string> names;
  std::ranges::transform(Frameworks(), std::back_inserter(names),
                         [](const Framework& framework) { return std::string(framework.name); });
  return names;
}

Result<Framework> ChooseFramework(const Suite& suite, const Environment& environment) {
  if (!suite.list.empty() || suite.report == ReportKind::kNone) return AnyCommand();
  for (const Framework& framework : Frameworks()) {
    if (suite.framework.empty() ? framework.recognises(suite.command, environment)
                                : suite.framework == framework.name) {
      return framework;
    }
  }
  return Invalid("this runner does not know the framework '{}'", suite.framework);
}

}  // namespace assay
