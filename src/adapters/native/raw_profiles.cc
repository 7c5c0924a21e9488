#include "adapters/native/raw_profiles.h"

#include <fcntl.h>
#include <re2/re2.h>

#include "adapters/client/natives.h"
#include "adapters/native_program.h"
#include "base/text.h"

namespace assay {

Path ProfilePattern(const Path& program, const Path& folder, const Environment& environment) {
  const auto pattern = environment.find(kLlvmProfileVariable);
  if (pattern != environment.end() && !pattern->second.empty()) return folder / pattern->second;
  return IsProgramHolding(program, {kLlvmProfileVariable}) ? folder / "default_%m_%p.profraw"
                                                           : Path();
}

std::string ProfilesInto(const Path& folder) { return folder / "%4m.profraw"; }

Result<boost::json::value> TakeProfiles(const Path& folder) {
  Result<boost::json::value> packed = client::PackFolder(folder);
  RemoveTree(folder);
  return packed;
}

Result<> ProfileWriter::Write(const boost::json::value& packed, const Path& pattern) {
  static const RE2 kPlaceholder(R"(%(\d*m|[phb]))");
  const boost::json::object* files = packed.if_object();
  if (files == nullptr || pattern.empty()) return {};
  for (const auto& file : *files) {
    std::string name = pattern;
    RE2::GlobalReplace(&name, "%c", "");
    RE2::GlobalReplace(&name, "%t", Path(EnvironmentVariable("TMPDIR")).native());
    RE2::GlobalReplace(&name, kPlaceholder, RandomHex(8));
    ASSAY_TRY(MakeFolder(Path(name).parent_path()));
    // A pattern may have no placeholder. LLVM reads raw profiles that follow each other in a file.
    const int mode = written_.insert(name).second ? O_TRUNC : O_APPEND;
    const FileDescriptor opened = ASSAY_TRY(OpenFile(name, O_WRONLY | O_CREAT | mode));
    const std::string bytes = ASSAY_TRY(client::UnpackBytes(file.value()));
    ASSAY_TRY(WriteAll(opened, bytes, name));
  }
  return {};
}

}  // namespace assay
