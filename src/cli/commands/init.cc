#include "cli/commands/commands.h"

namespace assay {

Commands InitCommands() { return {}; }

}  // namespace assay
