#include "cli/commands/commands.h"

namespace assay {

Commands SelectCommands() { return {}; }

}  // namespace assay
