#include "cli/commands/commands.h"

namespace assay {

Commands DeployCommands() { return {}; }

}  // namespace assay
