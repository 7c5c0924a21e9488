#include "model/suite.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

namespace {

// Such a line can take the shell's place, so that a signal that ends it is seen as a signal.
bool IsOneProgram(std::string_view line) {
  constexpr std::string_view kShellsOwn =
      " ! . : alias cd command eval exec exit export read return set shift source trap type ulimit "
      "umask unset wait ";
  const std::string_view first = line.substr(0, line.find_first_of(" \t"));
  return line.find_first_of(";&|(){}\n") == std::string_view::npos &&
         first.find_first_of("=<>#") == std::string_view::npos &&
         !kShellsOwn.contains(Format(" {} ", first));
}

}  // namespace

std::vector<std::string> Command::Argv(const std::vector<std::string>& extra) const {
  std::vector<std::string> argv = words;
  if (!shell.empty()) {
    const std::string line = Text();
    argv = {
        "/bin/sh", "-c",
        Format("{}{}{}", IsOneProgram(line) ? "exec " : "", line, extra.empty() ? "" : " \"$@\""),
        "sh"};
  }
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

Resources WithServices(const Suite& suite) {
  Resources all = suite.resources;
  for (const Service& service : suite.services) {
    if (all.milli_cpu > 0) all.milli_cpu += service.resources.milli_cpu;
    if (all.memory_bytes > 0) all.memory_bytes += service.resources.memory_bytes;
  }
  return all;
}

int PortInPod(const Suite& suite, const Service& service) {
  constexpr int kFirstPort = 21'000;
  return service.port != 0 ? service.port
                           : kFirstPort + static_cast<int>(&service - suite.services.data());
}

std::string TimeoutMessage(const Suite& suite) {
  return Format("the run timed out: its timeout is {}", FormatDuration(suite.timeout));
}

}  // namespace assay
