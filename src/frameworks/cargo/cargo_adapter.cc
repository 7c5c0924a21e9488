#include "frameworks/cargo/cargo_adapter.h"

namespace assay {

Framework Cargo() {
  return {.name = "cargo", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
