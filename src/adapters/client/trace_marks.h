#pragma once

#include <string>
#include <string_view>

#include "adapters/client/messages.h"

// The marks of docs/contributors/reuse.md, by which a process tells the tracer what counts.
namespace assay::client {

// Set for the hooks while the command is traced.
inline constexpr const char* kTraceVariable = "ASSAY_ADAPTER_TRACE";

// Returns the path that stands for `marks`, which has one mark on each line.
std::string MarkPath(std::string_view marks);
// Sends marks, if the start reuses results. A start that was left alone must send none, since it is
// part of some test's trace.
void Mark(const Start& start, std::string_view marks);
// Says that no process runs a unit, so that it does not depend on those that run the others.
void MarkUnrun(const Start& start, const Listing& listing, Position unit);

// Leaves this thread's calls out of the trace for as long as it lives.
class Muted {
 public:
  explicit Muted(const Start& start) : start_(start) { Mark(start_, "mute"); }
  Muted(const Muted&) = delete;
  Muted& operator=(const Muted&) = delete;
  ~Muted() { Mark(start_, "unmute"); }

 private:
  const Start& start_;
};

// Returns a digest of `text` that is the same wherever the suite's folder is.
std::string PortableDigest(std::string text, const Start& start);
// Returns a line for each variable in which `changed` differs from `original`.
std::string VariablesChanged(const Environment& original, const Environment& changed);

}  // namespace assay::client
