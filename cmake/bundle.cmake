# Packages that need only glibc. The program ships the shared libraries in GPUSWEEP_BUNDLE. The rest
# stays linked statically, since some of it is loaded into users' programs, which have their own.

# A bundled library brings libstdc++, and a process must have only one. An RPATH, unlike a RUNPATH,
# goes before LD_LIBRARY_PATH, so no other version is taken for a bundled one.
set_target_properties(gpusweep PROPERTIES
  LINK_OPTIONS "LINKER:--disable-new-dtags;LINKER:-rpath-link,${GPUSWEEP_BUNDLE}"
  BUILD_RPATH ${GPUSWEEP_BUNDLE} INSTALL_RPATH "$ORIGIN/../lib/gpusweep/libraries")
install(DIRECTORY ${GPUSWEEP_BUNDLE}/ DESTINATION lib/gpusweep/libraries
  FILES_MATCHING PATTERN "*.so.*" PATTERN licences EXCLUDE)
install(DIRECTORY ${GPUSWEEP_BUNDLE}/licences DESTINATION share/doc/gpusweep)

set(CPACK_SYSTEM_NAME linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE amd64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS OFF)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28)")
if(NOT GPUSWEEP_HAS_CUDA)
  file(CONFIGURE OUTPUT ${GPUSWEEP_LIBRARY_DIR}/deploy/on_first_use
    CONTENT "This package holds no GPU code. Its first use builds that from these sources.\n")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, make")
endif()
