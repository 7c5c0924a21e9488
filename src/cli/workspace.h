#pragma once

#include "base/files.h"
#include "cli/options.h"

namespace assay {

// Where a command finds its suites and keeps its runs.
struct Workspace {
  Path suite_file;
  Path folder;  // Absolute: the suite file's, where tests run.
  Path data;
  std::string server;  // With one, `data` is not used.

  static Workspace Locate(const Options& options);
};

}  // namespace assay
