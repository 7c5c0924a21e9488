#include "runner/data_files.h"

#include <unistd.h>

namespace assay {

Result<> ProvideData(const Attempt& attempt) {
  if (attempt.claim.suite.data.empty()) return {};
  const Path folder = attempt.site.NewFile("data");
  const Path cached = EnvironmentVariable(kRunnerDataVariable);
  ASSAY_TRY(MakeFolder(folder));
  for (const DataFile& file : attempt.claim.suite.data) {
    // A pod's first container has fetched it.
    if (!attempt.claim.in_pod) {
      ASSAY_TRY(attempt.files.Download(WithQuery(kDataRoute, "digest", file.digest) + "&body=false",
                                       attempt.site.NewFile("answer"), attempt.claim.time_left));
    }
    if (symlink((cached / file.digest).c_str(), (folder / file.name).c_str()) != 0)
      return SystemError("link " + file.name);
  }
  attempt.site.Export("ASSAY_TEST_DATA", folder);
  return {};
}

}  // namespace assay
