# A digest of the kernels is stored with each run, so that a diff can tell when they changed.
file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_sources})
set(digest "")
foreach(source IN LISTS kernel_sources)
  file(SHA256 ${source} part)
  string(SHA256 digest "${digest}${part}")
endforeach()
string(SUBSTRING ${digest} 0 12 digest)
set_property(GLOBAL PROPERTY GPUSWEEP_KERNEL_DIGEST ${digest})

add_subdirectory(sdk)

gpusweep_add_plugin(throughput MANIFEST throughput/plugin.yaml
  CUDA throughput/cuda.cpp CPU throughput/cpu.cpp)
foreach(name roundtrip queue lifecycle overlap contention)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  gpusweep_add_plugin(${name} MANIFEST ${name}/plugin.yaml CUDA ${sources})
endforeach()
