#include "frameworks/vitest/vitest_adapter.h"

namespace assay {

Framework Vitest() {
  return {.name = "vitest", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
