#include "formats/sign_in_settings.h"

namespace assay {

Result<std::shared_ptr<const SignIn>> ReadSignIn(const yaml::Entry& entry, const Config& /*config*/,
                                                 const Path& /*folder*/) {
  return entry.Refuse("this version does not read it");
}

}  // namespace assay
