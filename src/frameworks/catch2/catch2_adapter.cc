#include "frameworks/catch2/catch2_adapter.h"

namespace assay {

Framework Catch2() {
  return {.name = "catch2", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
