#include "frameworks/jest/jest_adapter.h"

namespace assay {

Framework Jest() {
  return {.name = "jest", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
