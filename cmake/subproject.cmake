# For a project that adds this one with FetchContent or add_subdirectory. gpusweep is then a build of
# its own within that project's, so that neither gets the other's flags, targets or installed files.
include(ExternalProject)

set(GPUSWEEP_OPTIONS "" CACHE STRING "Options for gpusweep's own build, such as -DGPUSWEEP_CUDA=OFF")
set(tools "")
foreach(name CMAKE_CXX_COMPILER CMAKE_CUDA_COMPILER CMAKE_CUDA_HOST_COMPILER)
  if(${name} AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND tools -D${name}=${${name}})
  endif()
endforeach()

set(built ${PROJECT_BINARY_DIR}/build)
ExternalProject_Add(gpusweep_build SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${built}
  CMAKE_ARGS -C ${CMAKE_CURRENT_LIST_DIR}/quick.cmake ${tools} ${GPUSWEEP_OPTIONS}
  BUILD_ALWAYS ON BUILD_BYPRODUCTS ${built}/gpusweep INSTALL_COMMAND "" USES_TERMINAL_BUILD ON)

add_executable(gpusweep::gpusweep IMPORTED GLOBAL)
set_target_properties(gpusweep::gpusweep PROPERTIES IMPORTED_LOCATION ${built}/gpusweep)
add_dependencies(gpusweep::gpusweep gpusweep_build)
include(${CMAKE_CURRENT_LIST_DIR}/ctest.cmake)
