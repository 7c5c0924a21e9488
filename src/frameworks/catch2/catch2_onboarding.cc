#include "frameworks/catch2/catch2_onboarding.h"

#include <re2/re2.h>

#include <string>

#include "base/text.h"

namespace assay {

std::vector<Draft> DraftCatch2(const Repository& repository) {
  static const RE2 kComment("#.*");
  static const RE2 kProject(R"((?i)\bproject\s*\(\s*([\w.+-]+))");
  static const RE2 kLink(R"((?i)\btarget_link_libraries\s*\(\s*([\w.+-]+)\s[^)]*\bCatch2\b)");
  const std::vector<std::string> lists = {"**/CMakeLists.txt"};
  if (!repository.Has("CMakeLists.txt") ||
      repository.Find(lists, R"((?i)\b(add_test|catch_discover_tests|ParseAndAddCatchTests)\s*\()"))
    return {};

  std::vector<Draft> drafts;
  for (const std::string& file : repository.Matching(lists)) {
    std::string text = repository.Text(file);
    RE2::GlobalReplace(&text, kComment, "");
    if (std::string project; RE2::PartialMatch(text, kProject, &project))
      RE2::GlobalReplace(&text, R"(\$\{PROJECT_NAME\})", project);
    re2::StringPiece rest = text;
    for (std::string target; RE2::FindAndConsume(&rest, kLink, &target);) {
      const RE2 program(Format(R"((?i)\badd_executable\s*\(\s*{}[\s)])", RE2::QuoteMeta(target)));
      if (!RE2::PartialMatch(text, program)) continue;
      drafts.push_back(
          {.name = drafts.empty() ? "catch2" : Format("catch2-{}", drafts.size() + 1),
           .because = file,
           .command = ShellQuote(("build" / Path(file).parent_path() / target).native()),
           .setup = "cmake -S . -B build && cmake --build build --target " + target,
           .full_run_on = {"**/CMakeLists.txt", "**/*.cmake"}});
    }
  }
  return drafts;
}

}  // namespace assay
