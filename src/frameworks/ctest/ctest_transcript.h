#pragma once

#include <map>
#include <optional>
#include <string>

#include "frameworks/shard.h"

namespace assay {

// Follows `ctest --verbose -j1` by what it prints. There each line of a test's own output starts
// with the test's number, so it cannot pass for one of CTest's.
class CtestTranscript {
 public:
  // `positions` is by CTest's test number.
  CtestTranscript(Shard& shard, const std::map<int, Position>& positions)
      : shard_(shard), positions_(positions) {}

  void Hear(std::string_view line);
  // A result stands once CTest has moved on, since --repeat may run the test again.
  void Settle();

 private:
  struct Running {
    int number = 0;
    Position position = 0;
    std::string output;
    std::optional<Observation> result;
  };

  void Start(int number);
  static void End(Running& running, std::string_view status, double seconds);

  Shard& shard_;
  const std::map<int, Position>& positions_;
  std::optional<Running> running_;
};

}  // namespace assay
