#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/run.h"

namespace assay {

struct ReportedCase {
  std::string suite;
  std::string classname;
  std::string name;
  std::string file;
  Outcome outcome = Outcome::kPassed;
  bool reran = false;
  Duration duration{};
  bool timed = false;
  std::string kind;  // Of a failure: its `type`.
  std::string message;
  std::string output;  // Of a failure only.

  // "classname.name", or the name alone where the class adds nothing.
  [[nodiscard]] std::string Id() const;
};

// Reads JUnit XML as a stream, and returns the failures that belong to no test. Records count and
// header totals do not, but a header that admits a failure which no record shows is a suite error.
// A broken file is an error with its position, after the cases before the break have been given.
Result<std::vector<SuiteError>> ReadJunit(const Path& path,
                                          const std::function<void(ReportedCase)>& each);

}  // namespace assay
