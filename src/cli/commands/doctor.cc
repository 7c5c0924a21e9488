#include "cli/commands/commands.h"

namespace assay {

Commands DoctorCommands() { return {}; }

}  // namespace assay
