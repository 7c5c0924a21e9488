#include "frameworks/adapter.h"

#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"

namespace assay {

std::string TooManyTestsMessage() {
  return Format("the suite is over the limit of {} tests, {} MiB for an id or {} MiB for all ids",
                Grouped(kMaxTests), kMaxTestIdBytes >> 20U, kMaxListingBytes >> 20U);
}

std::optional<std::size_t> FindWord(const Command& command,
                                    std::initializer_list<std::string_view> programs) {
  const std::vector<std::string> words = command.RoughWords();
  for (std::size_t index = 0; index < words.size(); ++index) {
    const bool is_folder = index > 0 && words[index - 1] == "cd";
    if (!is_folder && std::ranges::count(programs, Path(words[index]).filename().native()) > 0)
      return index;
  }
  return std::nullopt;
}

Command KeepingPrefix(Command command, std::string_view variable, const std::string& prefix) {
  const std::string assignment = Format("{}=", variable);
  std::string rewrite = assignment + ShellQuote(prefix);
  RE2::GlobalReplace(&rewrite, R"(\\)", R"(\\\\)");
  RE2::GlobalReplace(&command.shell, "\\b" + assignment, rewrite);
  for (std::string& word : command.words) {
    if (word.starts_with(assignment)) word.insert(assignment.size(), prefix);
  }
  return command;
}

bool HasOption(const Command& command, std::string_view option) {
  return std::ranges::any_of(command.RoughWords(), [&](const std::string& word) {
    return word == option || word == Format("{}=1", option) || word == Format("{}=true", option);
  });
}

}  // namespace assay
