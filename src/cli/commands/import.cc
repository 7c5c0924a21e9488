#include "cli/commands/commands.h"

namespace assay {

Commands ImportCommands() { return {}; }

}  // namespace assay
