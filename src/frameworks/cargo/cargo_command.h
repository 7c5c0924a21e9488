#pragma once

#include <optional>
#include <string>

#include "model/suite.h"

namespace assay {

struct CargoCall {
  std::size_t word = 0;  // Among the command's rough words.
  bool nextest = false;
};

// The first `cargo test` or `cargo nextest run`.
std::optional<CargoCall> FindCargoCall(const Command& command);

// A shell line that runs one test with the command's features and profile. `selection` names the
// package and the target, and `for_harness` the test.
std::string NarrowCargoTest(const Command& command, const std::string& selection,
                            const std::string& for_harness);

}  // namespace assay
