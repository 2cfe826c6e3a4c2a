file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gpusweep-worker ${sources})
target_include_directories(gpusweep-worker PRIVATE
  ${PROJECT_SOURCE_DIR}/orchestrator ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(gpusweep-worker PRIVATE gpusweep_sdk)
set_target_properties(gpusweep-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPUSWEEP_LIBRARY_DIR})
gpusweep_portable(gpusweep-worker)
