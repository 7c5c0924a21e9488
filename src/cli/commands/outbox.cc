#include "cli/commands/commands.h"

namespace assay {

Commands OutboxCommands() { return {}; }

}  // namespace assay
