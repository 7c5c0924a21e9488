#include "cli/sample/sample_data.h"

namespace assay {

Result<Config> WriteSampleData(const Path& /*folder*/) { return Invalid("there is none yet"); }

}  // namespace assay
