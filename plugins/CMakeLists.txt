gpusweep_add_plugin(throughput MANIFEST throughput/plugin.yaml
  CUDA throughput/cuda.cpp CPU throughput/cpu.cpp)
foreach(name roundtrip queue lifecycle overlap contention)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  gpusweep_add_plugin(${name} MANIFEST ${name}/plugin.yaml CUDA ${sources})
endforeach()
