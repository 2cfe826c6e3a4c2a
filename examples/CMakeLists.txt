if(GPUSWEEP_HAS_CUDA)
  add_executable(solver solver/solver.cu)
  target_include_directories(solver PRIVATE ${GPUSWEEP_RUNTIME_DIR}/handoff)
  target_link_libraries(solver PRIVATE CUDA::cudart_static)
  gpusweep_portable(solver)
endif()

# Its experiment builds it with make. Here it is compiled only so that the linter sees it.
add_library(example_program OBJECT program/src/transpose.cpp)
gpusweep_portable(example_program)

# It builds against the installed SDK. Here it is compiled only so that the linter sees it.
add_library(gemm_plugin OBJECT gemm_plugin/cpu.cpp)
target_link_libraries(gemm_plugin PRIVATE gpusweep_sdk)
gpusweep_portable(gemm_plugin)
if(TARGET CUDA::cublas)
  target_sources(gemm_plugin PRIVATE gemm_plugin/cuda.cpp)
  target_link_libraries(gemm_plugin PRIVATE gpusweep_sdk_cuda CUDA::cublas)
endif()
