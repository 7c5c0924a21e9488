#include "cli/workspace.h"

#include "base/process.h"

namespace assay {

Result<Workspace> Workspace::Locate(const Options& options) {
  // Running here instead would leave the server without a run that the user takes to be there.
  if (!options.server.empty() || !EnvironmentVariable("ASSAY_SERVER").empty()) {
    return Invalid(
        "this version runs suites on this machine only; drop --server and unset ASSAY_SERVER");
  }
  Workspace workspace{.suite_file = options.suite_file};
  if (options.suite_file.empty()) {
    workspace.suite_file =
        !Exists("assay.yaml") && Exists("assay.yml") ? "assay.yml" : "assay.yaml";
  }
  workspace.folder =
      std::filesystem::weakly_canonical(absolute(workspace.suite_file).parent_path());
  const Path named = EnvironmentVariable("ASSAY_DATA");
  workspace.data = named.empty() ? workspace.folder / ".assay" : absolute(named);
  return workspace;
}

Result<DataFolder> Workspace::OpenData() const {
  auto opened = DataFolder::Open(data);
  if (opened) return opened;
  return Fail(
      opened.error().code,
      "{}\nThe data folder must be writable and have free space; ASSAY_DATA can name another.",
      opened.error().message);
}

}  // namespace assay
