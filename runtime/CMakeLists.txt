# Also built from its installed copy, for plugins outside the tree (cmake/gpusweep-config.cmake).

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS build/folders.mk)
file(STRINGS build/folders.mk lines REGEX "^[^#]+ =")
foreach(line IN LISTS lines)
  separate_arguments(words UNIX_COMMAND "${line}")
  list(POP_FRONT words name equals)
  set(${name} ${words})
  if(name MATCHES "(.*)\\.uses" AND (GPUSWEEP_HAS_CUDA OR NOT name STREQUAL "sdk/cuda.uses"))
    gpusweep_add_folder(${CMAKE_MATCH_1} ${words})
  endif()
endforeach()
set_property(GLOBAL PROPERTY GPUSWEEP_STANDARD ${standard})

target_link_libraries(gpusweep_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
if(GPUSWEEP_HAS_CUDA)
  target_link_libraries(gpusweep_sdk_cuda PUBLIC CUDA::cudart_static)
  # Only a target runs this. It is built here so that the compiler and the linter see it.
  add_library(gpusweep_architectures OBJECT build/architectures.cpp)
  target_link_libraries(gpusweep_architectures PRIVATE CUDA::cudart_static)
endif()
foreach(folder gpusweep_sdk_counters gpusweep_sdk_cupti)
  target_include_directories(${folder} SYSTEM PRIVATE ${GPUSWEEP_CUPTI_HEADERS})
  target_compile_definitions(${folder} PRIVATE ${GPUSWEEP_INSTRUMENTS})
endforeach()

# The compiler doesn't report what support/embed.hpp makes the assembler read.
file(GLOB embedded CONFIGURE_DEPENDS sdk/jit/device/* */*.cuh sdk/*/*.cuh support/*.sh)
set_source_files_properties(sdk/jit/device_headers.cpp support/toolkit.cpp
  PROPERTIES OBJECT_DEPENDS "${embedded}" SKIP_UNITY_BUILD_INCLUSION ON)
set_property(SOURCE sdk/api/observer.cpp sdk/cpu/open.cpp sdk/cupti/observers.cpp
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)

# The short include paths that the manual shows: sdk/plugin.hpp forwards to sdk/api/plugin.hpp.
set(forwarding ${CMAKE_CURRENT_BINARY_DIR}/forwarding)
function(forward path)
  file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  foreach(header IN LISTS headers)
    string(REGEX REPLACE "^(sdk/[^/]+|[^/]+)/(.*)" "\\2" name ${header})
    file(CONFIGURE OUTPUT ${forwarding}/${path}/${name} CONTENT "#include \"${header}\"\n")
  endforeach()
endfunction()
forward(sdk sdk/api/*.h sdk/api/*.hpp sdk/workload/*.hpp support/*.hpp)
forward(sdk/cuda sdk/workload/*.cuh)
target_include_directories(gpusweep_sdk_api PUBLIC ${forwarding})

add_library(gpusweep_sdk INTERFACE)
list(TRANSFORM sdk REPLACE "sdk/" "gpusweep_sdk_")
target_link_libraries(gpusweep_sdk INTERFACE ${sdk})

# An object library, since nothing in a plugin refers to its entry point.
add_library(gpusweep_sdk_entry OBJECT sdk/api/entry.cpp)
target_link_libraries(gpusweep_sdk_entry PUBLIC gpusweep_sdk)

foreach(name IN LISTS programs)
  add_executable(gpusweep-${name} ${name}/main.cpp)
  target_link_libraries(gpusweep-${name} PRIVATE gpusweep_${name})
  set_target_properties(gpusweep-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${GPUSWEEP_LIBRARY_DIR})
endforeach()

foreach(name IN LISTS libraries)
  add_library(gpusweep-${name} MODULE ${name}/entry.cpp)
  target_link_libraries(gpusweep-${name} PRIVATE gpusweep_${name})
  target_link_options(gpusweep-${name} PRIVATE -Wl,--exclude-libs,ALL)
  set_target_properties(gpusweep-${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${GPUSWEEP_LIBRARY_DIR})
endforeach()

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
  OUTPUT_VARIABLE static_cxx_library)
foreach(name IN LISTS preloaded)
  target_link_options(gpusweep-${name} PRIVATE -fno-sanitize=all
    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/${name}/exports.map)
  if(static_cxx_library MATCHES "^/")
    target_link_options(gpusweep-${name} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
  # A sanitizer must come first in a process, and a stand-in for dlsym needs a tail call.
  target_compile_options(gpusweep_${name} PUBLIC -O2 -fno-sanitize=all)
endforeach()

get_directory_property(targets BUILDSYSTEM_TARGETS)
gpusweep_portable(${targets})
