#include "model/placement.h"

#include "base/enum_names.h"
#include "base/format.h"

namespace assay {

std::string TaintText(const Taint& taint) {
  return Format("{}{}{}:{}", taint.key, taint.value.empty() ? "" : "=", taint.value,
                Name(taint.effect));
}

}  // namespace assay
