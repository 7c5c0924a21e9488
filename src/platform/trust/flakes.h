#pragma once

#include <boost/json/value.hpp>

#include "store/store.h"

namespace assay {

struct FlakeQuery {
  std::string tenant;  // What is empty does not filter.
  std::string suite;
  std::string branch;
  TimePoint since;
  bool with_failures = true;  // The ways in which each has failed, with the first output of each.
};

// `tests` has each that has failed by its own fault, the worst first, and `suites` their sums.
Result<boost::json::object> FlakeReport(Store& store, const FlakeQuery& query);

}  // namespace assay
