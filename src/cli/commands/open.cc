#include "cli/commands/commands.h"

namespace assay {

Commands OpenCommands() { return {}; }

}  // namespace assay
