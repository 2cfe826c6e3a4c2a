# Also built from its installed copy, for plugins outside the tree (cmake/gpusweep-config.cmake).
get_filename_component(root ${CMAKE_CURRENT_SOURCE_DIR} DIRECTORY)

# A plugin may define what these do, so each must stay an object of its own.
set_source_files_properties(no_trace.cpp cpu/record_timeline.cpp cuda/record_timeline.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB sources CONFIGURE_DEPENDS *.cpp compile/*.cpp trace/*.cpp user/*.cpp)
list(FILTER sources EXCLUDE REGEX "/plugin.cpp$")
add_library(gpusweep_sdk STATIC ${sources})
target_include_directories(gpusweep_sdk PUBLIC ${root})
target_link_libraries(gpusweep_sdk PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
file(GLOB embedded CONFIGURE_DEPENDS compile/device/* cuda/global_timer.cuh ${root}/handoff/*
  ${root}/kernels/traversal.cuh)
set_source_files_properties(compile/device_headers.cpp PROPERTIES OBJECT_DEPENDS "${embedded}")
gpusweep_portable(gpusweep_sdk)

# An object library, since nothing in a plugin refers to its entry point.
add_library(gpusweep_sdk_entry OBJECT plugin.cpp)
target_link_libraries(gpusweep_sdk_entry PUBLIC gpusweep_sdk)
gpusweep_portable(gpusweep_sdk_entry)

file(GLOB sources CONFIGURE_DEPENDS cpu/*.cpp)
add_library(gpusweep_sdk_cpu STATIC ${sources})
target_link_libraries(gpusweep_sdk_cpu PUBLIC gpusweep_sdk)
gpusweep_portable(gpusweep_sdk_cpu)

if(GPUSWEEP_HAS_CUDA)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp cuda/*.cu)
  add_library(gpusweep_sdk_cuda STATIC ${sources})
  target_link_libraries(gpusweep_sdk_cuda PUBLIC gpusweep_sdk CUDA::cudart_static)
  gpusweep_portable(gpusweep_sdk_cuda)
endif()
