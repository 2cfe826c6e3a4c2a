cmake_minimum_required(VERSION 3.22)
project(gpusweep VERSION 1.0.0 LANGUAGES CXX)
if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/subproject.cmake)
  return()
endif()

option(GPUSWEEP_CUDA "Build the plugins for GPUs too, if a CUDA toolkit is found" ON)
option(GPUSWEEP_NATIVE "Build GPU code only for this machine's GPUs, if it has any" OFF)
option(GPUSWEEP_STATIC "Link the libraries statically, so that the build runs on other machines" OFF)
option(GPUSWEEP_TESTS "Build the tests and benchmarks, if Catch2 is found" ON)
option(GPUSWEEP_WERROR "Treat warnings as errors" OFF)
option(GPUSWEEP_NO_SKIPS "Fail a test that skips itself, unless it needs a GPU" OFF)
option(GPUSWEEP_FUZZ "Link the fuzzer, as scripts/fuzz does" OFF)
set(GPUSWEEP_BUNDLE "" CACHE PATH
  "With GPUSWEEP_STATIC: a folder of shared libraries that the program ships, as scripts/release makes")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(GPUSWEEP_RUNTIME_DIR ${PROJECT_SOURCE_DIR}/runtime)
# The program finds its plugins and the rest relative to itself.
set(GPUSWEEP_LIBRARY_DIR ${PROJECT_BINARY_DIR}/lib/gpusweep)

foreach(part compilers cuda embed folder plugin ship)
  include(cmake/${part}.cmake)
endforeach()

# The program and its plugins, without tests and benchmarks.
add_custom_target(product)

add_subdirectory(runtime)
include(cmake/deploy.cmake)
add_subdirectory(plugins)
include(cmake/libraries.cmake)
add_subdirectory(orchestrator)
add_subdirectory(web)

if(GPUSWEEP_TESTS)
  find_package(Catch2 QUIET)
  find_path(GPUSWEEP_VALIJSON_INCLUDE valijson/validator.hpp)
  if(Catch2_FOUND AND GPUSWEEP_VALIJSON_INCLUDE)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
    add_subdirectory(examples)
  else()
    message(STATUS "Catch2 or valijson not found: building without tests")
  endif()
endif()

include(cmake/install.cmake)
