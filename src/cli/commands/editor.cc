#include "cli/commands/commands.h"

namespace assay {

Commands EditorCommands() { return {}; }

}  // namespace assay
