#pragma once

#include <span>
#include <string>
#include <vector>

#include "frameworks/go/go_filter.h"
#include "frameworks/launch_hook.h"

namespace assay {

// One package's test program, and what the user's command asked of it.
struct GoPackage {
  std::string name;  // Its import path.
  RecordedLaunch launch;
  std::vector<std::string> arguments;  // Without those that the adapter sets.
  GoFilter filter;
  int rounds = 1;  // How often -count and -cpu run each test.
  bool fails_fast = false;
  bool wanted_profile = false;
  Path go_folder;
  std::vector<std::string> go_command;
};

// Fails with kInvalid where the command asks for something other than tests.
Result<GoPackage> ReadGoPackage(RecordedLaunch launch);

// The user's `go test`, narrowed to one package and to a -run.
std::vector<std::string> NarrowGoCommand(std::span<const std::string> command,
                                         const std::string& package, const std::string& run);

}  // namespace assay
