# A script that writes OUTPUT, which defines source_commit() for the checkout at SOURCE.

# Unpacked sources may lie in some other repository.
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=*
    WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if("${commit}" STREQUAL "")
  set(commit unknown)
endif()
file(CONFIGURE OUTPUT ${OUTPUT} @ONLY CONTENT [[
#include "cli/source_commit.hpp"
const char* gpusweep::source_commit() { return "@commit@"; }
]])
