#include "cli/workspace.h"

#include "base/process.h"

namespace assay {

Workspace Workspace::Locate(const Options& options) {
  Workspace workspace{
      .suite_file = options.suite_file,
      .server = options.server.empty() ? EnvironmentVariable("ASSAY_SERVER") : options.server};
  if (options.suite_file.empty()) {
    workspace.suite_file =
        !Exists("assay.yaml") && Exists("assay.yml") ? "assay.yml" : "assay.yaml";
  }
  workspace.folder =
      std::filesystem::weakly_canonical(absolute(workspace.suite_file).parent_path());
  const Path named = options.data.empty() ? EnvironmentVariable("ASSAY_DATA") : options.data;
  workspace.data = named.empty() ? workspace.folder / ".assay" : absolute(named);
  return workspace;
}

}  // namespace assay
