# The report's page. Without npm, everything else still builds.
find_program(GPUSWEEP_NPM npm)
execute_process(COMMAND node --version OUTPUT_VARIABLE node OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
string(REGEX REPLACE "^v" "" node "${node}")
if(NOT GPUSWEEP_NPM OR node VERSION_LESS 18)
  message(WARNING "`gpusweep report` won't work: its page needs npm and Node.js 18 or later, and the "
    "version here is \"${node}\". Run `micromamba install -c conda-forge nodejs`, and configure again.")
  return()
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* test/* *.mjs package*.json)
list(FILTER sources EXCLUDE REGEX "/node_modules/")
set(work ${CMAKE_CURRENT_BINARY_DIR}/package)
set(page ${GPUSWEEP_LIBRARY_DIR}/report.html)
add_custom_command(OUTPUT ${page} DEPENDS ${sources} VERBATIM
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/prepare ${work} bundle ${page}
    || ${CMAKE_COMMAND} -E echo "The report's page couldn't be built, so `gpusweep report` won't work")
add_custom_target(report_page ALL DEPENDS ${page})
add_dependencies(product report_page)
