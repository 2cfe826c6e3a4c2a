# find_package(gpusweep COMPONENTS ctest) gives the target gpusweep::gpusweep and gpusweep_add_test()
# (ctest.cmake), and changes no setting of the project.
#
# find_package(gpusweep) also gives gpusweep_add_plugin() (plugin.cmake), whose plugins land in
# <build>/plugins. The SDK is built from its sources, with the same toolkit and compiler as the plugin.
if(NOT TARGET gpusweep::gpusweep)
  get_filename_component(gpusweep_prefix ${CMAKE_CURRENT_LIST_DIR}/../../.. ABSOLUTE)
  # A build tree has the program at its top.
  set(gpusweep_program ${gpusweep_prefix}/bin/gpusweep)
  if(NOT EXISTS ${gpusweep_program})
    set(gpusweep_program ${gpusweep_prefix}/gpusweep)
  endif()
  add_executable(gpusweep::gpusweep IMPORTED GLOBAL)
  set_target_properties(gpusweep::gpusweep PROPERTIES IMPORTED_LOCATION ${gpusweep_program})
endif()
include(${CMAKE_CURRENT_LIST_DIR}/ctest.cmake)
if(TARGET gpusweep_sdk OR gpusweep_FIND_COMPONENTS STREQUAL "ctest")
  return()
endif()

option(GPUSWEEP_CUDA "Build plugins for GPUs, if a CUDA toolkit is found" ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
find_package(Threads REQUIRED)
get_filename_component(GPUSWEEP_RUNTIME_DIR ${CMAKE_CURRENT_LIST_DIR}/../../gpusweep/deploy/core ABSOLUTE)
foreach(part cuda embed folder plugin ship)
  include(${CMAKE_CURRENT_LIST_DIR}/${part}.cmake)
endforeach()

set(GPUSWEEP_LIBRARY_DIR ${CMAKE_BINARY_DIR})
file(STRINGS ${GPUSWEEP_RUNTIME_DIR}/../kernel_digest gpusweep_digest)
set_property(GLOBAL PROPERTY GPUSWEEP_KERNEL_DIGEST ${gpusweep_digest})
add_subdirectory(${GPUSWEEP_RUNTIME_DIR} ${CMAKE_BINARY_DIR}/gpusweep_sdk EXCLUDE_FROM_ALL)
