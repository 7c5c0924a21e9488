#include "frameworks/cmake_project.h"

#include <re2/re2.h>

#include <utility>

#include "base/text.h"

namespace assay {

bool RegistersTestsWithCtest(const Repository& repository) {
  return repository
      .Find({"CMakeLists.txt"}, R"((?i)\benable_testing\s*\(|\binclude\s*\(\s*CTest\b)")
      .has_value();
}

Draft CmakeDraft(std::string name, std::string command) {
  return {.name = std::move(name),
          .because = "CMakeLists.txt",
          .command = std::move(command),
          .setup = "cmake -S . -B build && cmake --build build --parallel 2",
          .full_run_on = {"**/CMakeLists.txt", "**/*.cmake"}};
}

std::vector<Draft> DraftCmakePrograms(const Repository& repository, std::string_view library) {
  if (!repository.Has("CMakeLists.txt") || RegistersTestsWithCtest(repository)) return {};
  const RE2 linked(
      Format(R"((?im)^\s*target_link_libraries\s*\(\s*([\w.+-]+)\s[^)]*\b(?:{}))", library));
  std::vector<Draft> drafts;
  for (const std::string& file : repository.Matching({"**/CMakeLists.txt"})) {
    const std::string text = repository.Text(file);
    re2::StringPiece rest(text);
    for (std::string target; RE2::FindAndConsume(&rest, linked, &target);) {
      const RE2 program(Format(R"((?i)add_executable\s*\(\s*{}\s)", RE2::QuoteMeta(target)));
      if (!RE2::PartialMatch(text, program)) continue;
      const Path built = Path("build") / Path(file).parent_path() / target;
      drafts.push_back(CmakeDraft(target, ShellQuote(built.native())));
    }
  }
  return drafts;
}

}  // namespace assay
