#include "store/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "store/sqlite_store.h"

namespace assay {
namespace {

constexpr std::string_view kDatabase = "assay.db";

Result<std::unique_ptr<Store>> OpenStore(const Path& folder) {
  ASSAY_TRY(MakeFolder(folder));
  const Descriptor guard = ASSAY_TRY(OpenFile(folder, O_RDONLY | O_DIRECTORY));
  if (TEMP_FAILURE_RETRY(flock(guard.get(), LOCK_EX)) != 0) {
    return SystemError("lock " + folder.string());
  }
  // Only in a folder of our own: ASSAY_DATA may name one that holds the user's files.
  std::error_code ignored;
  if (std::filesystem::is_empty(folder, ignored))
    ASSAY_TRY(WriteFile(folder / ".gitignore", "*\n"));
  return OpenSqliteStore(folder / kDatabase);
}

}  // namespace

Result<DataFolder> DataFolder::Open(const Path& folder) {
  auto store = ASSAY_TRY(OpenStore(folder));
  return DataFolder{.store = std::move(store),
                    .blobs = std::make_unique<FolderBlobStore>(folder),
                    .locks = RunLocks(folder / "locks")};
}

bool DataFolder::ExistsAt(const Path& folder) { return Exists(folder / kDatabase); }

}  // namespace assay
