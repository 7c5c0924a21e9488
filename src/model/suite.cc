#include "model/suite.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

std::vector<std::string> Command::Argv(const std::vector<std::string>& extra) const {
  std::vector<std::string> argv = words;
  if (!shell.empty()) argv = {"/bin/sh", "-c", extra.empty() ? shell : Text() + " \"$@\"", "sh"};
  argv.insert(argv.end(), extra.begin(), extra.end());
  return argv;
}

std::string Command::Text() const {
  return shell.empty() ? ShellJoin(words) : std::string(Trim(shell));
}

std::vector<std::string> Command::RoughWords() const {
  std::string text = shell.empty() ? Join(words, " ") : shell;
  std::ranges::replace_if(
      text, [](char letter) { return std::string_view("\t\n;&|()'\"").contains(letter); }, ' ');
  std::vector<std::string> rough;
  for (const std::string_view word : Split(text, ' ')) {
    if (!word.empty()) rough.emplace_back(word);
  }
  return rough;
}

std::string TimeoutMessage(const Suite& suite) {
  return Format("the run timed out: its timeout is {}", FormatDuration(suite.timeout));
}

}  // namespace assay
