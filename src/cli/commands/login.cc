#include "cli/commands/commands.h"

namespace assay {

Commands LoginCommands() { return {}; }

}  // namespace assay
