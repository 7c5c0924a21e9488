#include "cli/commands/commands.h"

namespace assay {

Commands CheckCommands() { return {}; }

}  // namespace assay
