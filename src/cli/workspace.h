#pragma once

#include "base/files.h"
#include "cli/options.h"
#include "store/data_folder.h"

namespace assay {

// Where a command finds its suites and keeps its runs.
struct Workspace {
  Path suite_file;
  Path folder;  // Absolute: the suite file's, where tests run.
  Path data;

  static Result<Workspace> Locate(const Options& options);
  [[nodiscard]] Result<DataFolder> OpenData() const;
};

}  // namespace assay
