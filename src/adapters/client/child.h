#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace assay::client {

using TextHandler = std::function<void(std::string_view text)>;

// Where one of a child's output streams goes. With no handler the child inherits the stream.
struct Stream {
  TextHandler on_line;   // Each line, without its line ending. A very long one comes in pieces.
  TextHandler on_bytes;  // The exact bytes as they come, before `on_line` gets them.
};

struct ChildSpec {
  std::vector<std::string> argv;  // The program is looked up on the PATH of `environment`.
  Path program;                   // If set, it is run in place of argv[0].
  Environment environment;
  Path folder;  // Empty for the current one.
  Stream output;
  Stream errors;
  bool merge_errors = false;  // Standard error goes wherever standard output does.
  // If a process that the child leaves behind holds its output or errors, a fork of this process
  // goes on feeding their handlers until it lets go. Only for a process with one thread.
  bool relays_leftovers = false;
  // A third stream, through a named pipe that is made at this path.
  Path channel;
  Stream data;
  std::function<void(pid_t)> on_start;  // Called before any handler.
  std::string marks;  // The child sends these to the tracer, before it becomes the program.
};

// Runs a process to its end, calling the handlers on this thread. The child keeps this process's
// group and standard input, and gets SIGTERM if this process dies. A daemon that it leaves behind
// does not delay the return.
Result<ExitStatus> RunChild(const ChildSpec& spec);
// As RunChild, but returns the standard output and error.
Result<ProcessOutput> CaptureChild(ChildSpec spec);

// Write to this process's own streams, unbuffered. Safe to call from any thread.
void PrintOutput(std::string_view bytes);
void PrintErrors(std::string_view bytes);

// The exit code that a shell would give for `status`.
int ShellCode(const ExitStatus& status);
// Passes a child's ending on: kills this process with the same signal, or else returns the code.
int ExitLike(const ExitStatus& status);

}  // namespace assay::client
