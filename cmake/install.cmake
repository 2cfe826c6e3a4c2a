# The SDK's CMake package, `cmake --install` and `cpack`. The build tree has the same layout as an
# installation, so either serves as CMAKE_PREFIX_PATH.
include(CMakePackageConfigHelpers)

set(package ${PROJECT_BINARY_DIR}/lib/cmake/gpusweep)
foreach(name gpusweep-config ctest cuda embed folder plugin ship)
  configure_file(${CMAKE_CURRENT_LIST_DIR}/${name}.cmake ${package}/${name}.cmake COPYONLY)
endforeach()
write_basic_package_version_file(${package}/gpusweep-config-version.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)

# Where `gpusweep run NAME` finds the studies.
file(GLOB studies CONFIGURE_DEPENDS experiments/*.yaml)
foreach(file IN LISTS studies)
  get_filename_component(name ${file} NAME)
  configure_file(${file} ${GPUSWEEP_LIBRARY_DIR}/studies/${name} COPYONLY)
endforeach()

set(completion ${PROJECT_BINARY_DIR}/completion)
add_custom_command(OUTPUT ${completion}/gpusweep ${completion}/_gpusweep DEPENDS gpusweep
  COMMAND ${CMAKE_COMMAND} -E make_directory ${completion}
  COMMAND gpusweep completion bash > ${completion}/gpusweep
  COMMAND gpusweep completion zsh > ${completion}/_gpusweep)
add_custom_target(completion_scripts ALL DEPENDS ${completion}/gpusweep ${completion}/_gpusweep)
add_dependencies(product completion_scripts)

install(TARGETS gpusweep DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/ DESTINATION lib USE_SOURCE_PERMISSIONS)
install(FILES runtime/handoff/handoff.cuh DESTINATION include)
install(DIRECTORY schema db/queries db/recorded DESTINATION share/gpusweep)
install(FILES README.md LICENSE DESTINATION share/doc/gpusweep)
install(DIRECTORY docs examples DESTINATION share/doc/gpusweep PATTERN build EXCLUDE)
install(FILES ${completion}/gpusweep DESTINATION share/bash-completion/completions)
install(FILES ${completion}/_gpusweep DESTINATION share/zsh/vendor-completions)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Runs a YAML matrix of CUDA experiments, and keeps every run in SQLite")
set(CPACK_PACKAGE_CONTACT "The gpusweep project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "git, openssh-client, sqlite3")
if(GPUSWEEP_BUNDLE)
  include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)
endif()
include(CPack)
