# Copies the runtime's sources to where `gpusweep deploy` and find_package(gpusweep) look for them.

set(shipped ${GPUSWEEP_LIBRARY_DIR}/deploy)
gpusweep_ship(ship_runtime ${GPUSWEEP_RUNTIME_DIR} ${shipped}/core *.map *.sh *.mk Makefile CMakeLists.txt)
file(COPY ${PROJECT_BINARY_DIR}/runtime/forwarding/ DESTINATION ${shipped}/core)

# A digest of the kernels is stored with each run, so that a diff can tell when they changed.
file(GLOB kernel_sources CONFIGURE_DEPENDS runtime/kernels/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_sources})
set(digest "")
foreach(source IN LISTS kernel_sources)
  file(SHA256 ${source} part)
  string(SHA256 digest "${digest}${part}")
endforeach()
string(SUBSTRING ${digest} 0 12 digest)
set_property(GLOBAL PROPERTY GPUSWEEP_KERNEL_DIGEST ${digest})
file(CONFIGURE OUTPUT ${shipped}/kernel_digest CONTENT "${digest}")
