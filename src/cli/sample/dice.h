#pragma once

#include <random>
#include <string>

#include "base/clock.h"
#include "base/crypto.h"

namespace assay::sample {

// The same throws every time, on every machine.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  int Below(int limit) { return static_cast<int>(engine_() % limit); }
  bool Chance(int percent) { return Below(100) < percent; }
  // Within `percent` of `usual`.
  Duration About(Duration usual, int percent) {
    return usual * (100 - percent + Below((2 * percent) + 1)) / 100;
  }
  std::string Hex(std::size_t digits) {
    return Sha256::Of(std::to_string(engine_())).substr(0, digits);
  }

 private:
  std::mt19937 engine_;
};

}  // namespace assay::sample
