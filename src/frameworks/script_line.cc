#include "frameworks/script_line.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace assay {

Result<ScriptLine> ScriptLine::Open(const Path& folder) {
  ASSAY_TRY(MakeFolder(folder));
  ASSAY_TRY(WriteFile(folder / "reply", ""));
  for (const char* pipe : {"events", "bell"}) {
    if (mkfifo((folder / pipe).c_str(), 0600) != 0) return SystemError("create a named pipe");
  }
  ScriptLine line;
  line.folder_ = folder;
  line.bell_ = ASSAY_TRY(OpenFile(folder / "bell", O_RDWR));
  return line;
}

Result<> ScriptLine::Reply(std::string_view text) const {
  ASSAY_TRY(WriteFile(folder_ / "reply", text));
  return WriteAll(bell_, "!", folder_ / "bell");
}

}  // namespace assay
