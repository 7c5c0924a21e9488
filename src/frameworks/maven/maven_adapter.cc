#include "frameworks/maven/maven_adapter.h"

namespace assay {

Framework Maven() {
  return {.name = "maven", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
