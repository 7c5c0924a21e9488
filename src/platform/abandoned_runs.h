#pragma once

#include "store/data_folder.h"

namespace assay {

// A run with no verdict and no living owner is incomplete.

// The run as it stands, without writing anything: for commands that only read.
Result<Run> AsItStands(DataFolder& data, Run stored);

// Stores that verdict for each such run, which frees the capacity that it held.
Result<> EndAbandonedRuns(DataFolder& data);

}  // namespace assay
