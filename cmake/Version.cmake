# Writes version.cc in the current folder.
execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
  WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT commit)
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT version.cc @ONLY CONTENT [[
#include "cli/about.h"

std::string_view assay::Version() { return "@VERSION@ (commit @commit@)"; }
]])
