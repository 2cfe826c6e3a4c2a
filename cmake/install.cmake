# The SDK's CMake package, and `cmake --install`. The build tree has the same layout as an
# installation, so either serves as CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/gpusweep)
foreach(name gpusweep-config cuda embed plugin ship)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.cmake ${package}/${name}.cmake COPYONLY)
endforeach()
write_basic_package_version_file(${package}/gpusweep-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

install(TARGETS gpusweep DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ DESTINATION lib USE_SOURCE_PERMISSIONS)
