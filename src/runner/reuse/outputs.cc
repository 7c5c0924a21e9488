#include "runner/reuse/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "runner/part_archive.h"

namespace assay::reuse {

Result<StoredOutput> ReadOutput(const Path& tree, const std::string& path) {
  const Path file = tree / path;
  StoredOutput output{.path = path};
  ASSAY_TRY(CheckWritable(tree, path));
  struct stat facts{};
  if (lstat(file.c_str(), &facts) != 0) return output;
  output.mode = facts.st_mode;
  std::error_code ignored;
  if (S_ISLNK(facts.st_mode)) {
    output.bytes = read_symlink(file, ignored);
    if (output.bytes.starts_with('/')) return Invalid("it is a link to an absolute path");
  } else if (S_ISREG(facts.st_mode)) {
    output.bytes = ASSAY_TRY(ReadFile(file, kMaxEntryBytes));
  } else if (!S_ISDIR(facts.st_mode)) {
    return Invalid("it is no plain file");
  }
  return output;
}

Result<> RestoreOutputs(const Path& tree, std::span<const StoredOutput> outputs) {
  for (const StoredOutput& output : outputs) {
    ASSAY_TRY(CheckWritable(tree, output.path));
    const Path file = tree / output.path;
    std::error_code error;
    if (S_ISDIR(output.mode)) {
      ASSAY_TRY(MakeFolder(file));
      continue;
    }
    // A folder goes only once it is empty, so that nothing newer is lost with it.
    remove(file, error);
    if (output.mode == 0) continue;
    ASSAY_TRY(MakeFolder(file.parent_path()));
    if (S_ISLNK(output.mode)) {
      if (symlink(output.bytes.c_str(), file.c_str()) != 0)
        return SystemError("link " + output.path);
    } else {
      ASSAY_TRY(WriteFile(file, output.bytes));
      chmod(file.c_str(), output.mode & ACCESSPERMS);
    }
  }
  return {};
}

}  // namespace assay::reuse
