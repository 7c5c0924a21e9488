#include "cli/commands/commands.h"

namespace assay {

Commands TriageCommands() { return {}; }

}  // namespace assay
