# The first cache of a build that is made to be used, and not to be worked on: `cmake -C`.
set(GPUSWEEP_TESTS OFF CACHE BOOL "")
set(GPUSWEEP_NATIVE ON CACHE BOOL "")
set(GPUSWEEP_OPTIMISATION -O1 CACHE STRING "")

# Compiling each folder as one file reads its headers only once.
set(CMAKE_UNITY_BUILD ON CACHE BOOL "")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "")
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON CACHE BOOL "")
