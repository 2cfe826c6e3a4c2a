# gpusweep_add_test(NAME <name> EXPERIMENT <path>... [TARGET <target>] [AGAINST <revision>]
#                   [DATABASE <file>] [OPTIONS <option of `gpusweep run`>...])
#
# Registers `gpusweep run` as a CTest test, whose kernels get the flags of this build. It needs the
# target gpusweep::gpusweep.
include_guard(GLOBAL)

function(gpusweep_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 TEST "" "NAME;TARGET;AGAINST;DATABASE" "EXPERIMENT;OPTIONS")
  if(DEFINED TEST_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "gpusweep_add_test: unknown arguments: ${TEST_UNPARSED_ARGUMENTS}")
  endif()
  # An AGAINST with an empty variable after it would make a test that compares nothing.
  foreach(keyword NAME EXPERIMENT TARGET AGAINST DATABASE)
    if((keyword MATCHES "NAME|EXPERIMENT" OR keyword IN_LIST ARGN) AND "${TEST_${keyword}}" STREQUAL "")
      message(FATAL_ERROR "gpusweep_add_test: ${keyword} needs a value")
    endif()
  endforeach()

  set(words run)
  foreach(path IN LISTS TEST_EXPERIMENT)
    cmake_path(ABSOLUTE_PATH path)
    list(APPEND words ${path})
  endforeach()
  if(NOT DEFINED TEST_DATABASE)
    set(TEST_DATABASE ${CMAKE_BINARY_DIR}/gpusweep.db)
  endif()
  cmake_path(ABSOLUTE_PATH TEST_DATABASE BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  list(APPEND words --db=${TEST_DATABASE})
  if(DEFINED TEST_TARGET)
    list(APPEND words --target=${TEST_TARGET})
  endif()
  if(DEFINED TEST_AGAINST)
    list(APPEND words --against=${TEST_AGAINST})
  endif()

  add_test(NAME ${TEST_NAME} COMMAND gpusweep::gpusweep ${words} ${TEST_OPTIONS}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  get_property(has_several GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  set(variables GPUSWEEP_COMPILE_COMMANDS=${CMAKE_BINARY_DIR}
    GPUSWEEP_CONFIGURATION=$<$<BOOL:${has_several}>:$<CONFIG>>)
  # Any other test would disturb the measurement.
  set_tests_properties(${TEST_NAME} PROPERTIES RUN_SERIAL ON LABELS gpusweep ENVIRONMENT "${variables}")

  get_property(is_deferred GLOBAL PROPERTY GPUSWEEP_EXPORTS_COMMANDS)
  if(NOT is_deferred)
    set_property(GLOBAL PROPERTY GPUSWEEP_EXPORTS_COMMANDS ON)
    cmake_language(DEFER DIRECTORY ${CMAKE_SOURCE_DIR} CALL gpusweep_export_commands .)
  endif()
endfunction()

# CMAKE_EXPORT_COMPILE_COMMANDS counts only for targets that are made after it is set.
function(gpusweep_export_commands directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  set_property(TARGET ${targets} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  get_directory_property(children DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    gpusweep_export_commands(${child})
  endforeach()
endfunction()
