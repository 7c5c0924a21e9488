#include "cli/commands/commands.h"

namespace assay {

Commands ReportCommands() { return {}; }

}  // namespace assay
