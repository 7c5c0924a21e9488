#include "formats/feedback_settings.h"

namespace assay {

Result<std::shared_ptr<const Feedback>> ReadFeedback(const yaml::Entry& entry,
                                                     const Config& /*config*/,
                                                     const Path& /*folder*/) {
  return entry.Refuse("this version does not read it");
}

}  // namespace assay
