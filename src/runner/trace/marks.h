#pragma once

#include <string_view>

#include "runner/trace/trace_log.h"

namespace assay::trace {

// Whether a path that a call names is a list of marks. docs/contributors/reuse.md describes them.
bool HoldsMarks(std::string_view path);
// Logs each of them. `mutes` is how often the thread has muted itself.
void TakeMarks(std::string_view path, Caller caller, int& mutes, TraceLog& log);

}  // namespace assay::trace
