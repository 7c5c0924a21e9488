#include "frameworks/playwright/playwright_adapter.h"

namespace assay {

Framework Playwright() {
  return {.name = "playwright", .find_in = [](const Command&, const Environment&) {
            return std::optional<std::size_t>();
          }};
}

}  // namespace assay
