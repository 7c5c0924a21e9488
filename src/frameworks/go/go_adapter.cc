#include "frameworks/go/go_adapter.h"

namespace assay {

Framework Go() {
  return {.name = "go", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
