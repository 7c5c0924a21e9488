#include "frameworks/adapter.h"

#include <algorithm>

#include "base/text.h"

namespace assay {

std::string TooManyTestsMessage() {
  return Format("the suite is over the limit of {} tests, {} MiB for an id or {} MiB for all ids",
                Grouped(kMaxTests), kMaxTestIdBytes >> 20U, kMaxListingBytes >> 20U);
}

bool NamesProgram(const Command& command, std::initializer_list<std::string_view> programs) {
  return std::ranges::any_of(command.RoughWords(), [&](const std::string& word) {
    return std::ranges::count(programs, Path(word).filename().native()) > 0;
  });
}

bool HasOption(const Command& command, std::string_view option) {
  return std::ranges::any_of(command.RoughWords(), [&](const std::string& word) {
    return word == option || word == Format("{}=1", option) || word == Format("{}=true", option);
  });
}

}  // namespace assay
