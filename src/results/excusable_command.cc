#include "results/excusable_command.h"

#include <re2/re2.h>

#include <string>

#include "base/text.h"

namespace assay {

Result<> CheckExcusable(const Command& command) {
  static const RE2 kPreamble(R"(^(?:\s*(?:cd|export|source|\.) [^&;|\n]*&&)+)");
  std::string line = command.words.empty() ? command.shell : Join(command.words, " ");
  RE2::Replace(&line, kPreamble, "");
  if (!line.contains("&&")) return {};
  return Invalid(
      "the suite's command joins steps with &&, so an excused failure could hide that the later "
      "ones never ran; move the earlier steps to `setup`, and the later ones to a suite of their "
      "own");
}

}  // namespace assay
