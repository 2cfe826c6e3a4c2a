# find_package(gpusweep) gives gpusweep_add_plugin() (plugin.cmake), whose plugins land in
# <build>/plugins. The SDK is built from its sources, with the same toolkit and compiler as the plugin.
if(TARGET gpusweep_sdk)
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
