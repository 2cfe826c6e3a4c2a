# Warnings, and the CUDA toolkit if there is one. Sets GPUSWEEP_HAS_CUDA.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-psabi>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  # GCC 12 reports overlapping copies in std::string's operator+ that can't happen (its bug 105329).
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>")
endif()
if(GPUSWEEP_WERROR)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings;-Xcompiler=-Werror>")
endif()
if(GPUSWEEP_STATIC)
  add_link_options(-static-libstdc++ -static-libgcc)
endif()

set(THREADS_PREFER_PTHREAD_FLAG ON)
find_package(Threads REQUIRED)

set(GPUSWEEP_HAS_CUDA OFF)
if(GPUSWEEP_CUDA AND NOT CMAKE_CUDA_COMPILER)
  # The toolkit's installers don't put nvcc on PATH.
  find_program(GPUSWEEP_NVCC NAMES $ENV{CUDACXX} nvcc PATHS $ENV{CUDA_PATH}/bin /usr/local/cuda/bin)
  if(GPUSWEEP_NVCC)
    set(CMAKE_CUDA_COMPILER ${GPUSWEEP_NVCC} CACHE FILEPATH "nvcc")
  endif()
endif()
if(NOT GPUSWEEP_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No CUDA toolkit: only --target cpu will work")
  return()
endif()

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  # Machine code for each generation that this nvcc knows, and PTX for those to come.
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  set(architectures "")
  foreach(architecture 60 62 70 72 75 80 87 90 100 120)
    if(known MATCHES "sm_${architecture}\n")
      list(APPEND architectures ${architecture}-real)
      set(newest ${architecture})
    endif()
  endforeach()
  if(architectures)
    set(CMAKE_CUDA_ARCHITECTURES ${architectures} ${newest}-virtual CACHE STRING "")
  endif()
endif()
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)
set(GPUSWEEP_HAS_CUDA ON)
