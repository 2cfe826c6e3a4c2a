# cmake -S . -B build -DCMAKE_PREFIX_PATH=<where gpusweep is installed> && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(gemm_plugin LANGUAGES CXX)

find_package(gpusweep REQUIRED)

gpusweep_add_plugin(gemm MANIFEST plugin.yaml CUDA cuda.cpp CPU cpu.cpp)
if(TARGET gemm_cuda)
  target_link_libraries(gemm_cuda PRIVATE CUDA::cublas)
endif()
