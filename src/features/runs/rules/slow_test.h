#pragma once

#include <string>

#include "schema/table.h"

namespace assay {

// A test that is named for how long it takes.
struct SlowTest {
  std::string test;
  Duration duration{};

  static schema::Table Fields() {
    using T = SlowTest;
    return {Required("test", &T::test), Required("durationMs", &T::duration)};
  }
};

}  // namespace assay
