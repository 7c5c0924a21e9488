#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/suite.h"

namespace assay {

// A command's words, or a shell line's words and operators, without their quotes.
std::vector<std::string> PlainWordsOf(const Command& command);

// Catch2 refuses an option that is given twice, and mixes two lists of tests. So unlike other
// frameworks it cannot be steered by adding to the user's command alone.
struct Catch2Command {
  Command listing;             // Without the options that Assay gives itself.
  Command running;             // Without its choice of tests too.
  std::string order = "decl";  // From 3.9 Catch2's own default is random.
  int abort_after = 0;
};

// `program` is a place in PlainWordsOf. Without one the command is a wrapper, and stays as it is.
Catch2Command ReadCatch2Command(const Command& command, std::optional<std::size_t> program);

}  // namespace assay
