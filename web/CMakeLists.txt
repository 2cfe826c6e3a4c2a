# The report's page. Without npm, everything else still builds.
find_program(GPUSWEEP_NPM npm)
if(NOT GPUSWEEP_NPM)
  message(STATUS "No npm: `gpusweep report` won't work")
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
