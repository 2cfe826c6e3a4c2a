string(REGEX REPLACE "-O[1-3]" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
include(Catch)

add_subdirectory(plugins)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_source_files_properties(support/files.cpp PROPERTIES
  COMPILE_DEFINITIONS GPUSWEEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC gpusweep_engine gpusweep_sdk Catch2::Catch2)

set(on_skip SKIP_REGULAR_EXPRESSION "SKIPPED:")
if(GPUSWEEP_NO_SKIPS)
  set(on_skip FAIL_REGULAR_EXPRESSION "SKIPPED:")
endif()

# unit: the libraries. cli: the program, as a user runs it. fleet: the same, against a real sshd and
# Slurm. gpu: the same, but needing a GPU.
foreach(suite unit cli fleet gpu)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${suite}/*.cpp)
  add_executable(${suite}_tests ${sources})
  target_link_libraries(${suite}_tests PRIVATE test_support)
  if(suite STREQUAL "unit")
    target_precompile_headers(unit_tests PRIVATE ${GPUSWEEP_COMMON_HEADERS} <support/catch.hpp>)
  else()
    target_precompile_headers(${suite}_tests REUSE_FROM unit_tests)
  endif()
  set(properties ${on_skip})
  if(suite STREQUAL "gpu")
    set(properties SKIP_REGULAR_EXPRESSION "SKIPPED: no GPU" RESOURCE_LOCK gpu)
  endif()
  catch_discover_tests(${suite}_tests TEST_PREFIX "${suite}: "
    PROPERTIES LABELS ${suite} TIMEOUT 600 ${properties})
endforeach()
target_link_libraries(unit_tests PRIVATE gpusweep_agent gpusweep_audit gpusweep_injection gpusweep_sdk_counters gpusweep_sdk_cpu)
target_include_directories(unit_tests SYSTEM PRIVATE ${GPUSWEEP_CUPTI_HEADERS})

add_executable(page_types page_types.cpp)
target_link_libraries(page_types PRIVATE gpusweep_report)
add_test(NAME "web: the page's types are those that scripts/generate writes"
  COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:page_types> ${PROJECT_SOURCE_DIR}/web/src/page_types.ts)

if(TARGET report_page)
  add_test(NAME "web: the report in a browser"
    COMMAND ${PROJECT_SOURCE_DIR}/web/prepare ${PROJECT_BINARY_DIR}/web/package test)
  set_tests_properties("web: the report in a browser" PROPERTIES
    LABELS web TIMEOUT 600 ${on_skip}
    ENVIRONMENT "GPUSWEEP_BUILD=${PROJECT_BINARY_DIR};GPUSWEEP_SOURCE_DIR=${PROJECT_SOURCE_DIR}")
endif()

add_library(fuzzed_parsers STATIC fuzz/parsers.cpp)
target_include_directories(fuzzed_parsers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(fuzzed_parsers PUBLIC gpusweep_engine)
target_link_libraries(unit_tests PRIVATE fuzzed_parsers)
if(GPUSWEEP_FUZZ)
  add_executable(fuzzer fuzz/entry.cpp)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzzer OBJECT fuzz/entry.cpp)
endif()
target_link_libraries(fuzzer PRIVATE fuzzed_parsers)
