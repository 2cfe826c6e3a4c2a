# gpusweep_add_plugin(<name> MANIFEST <plugin.yaml> [CUDA <sources>...] [CPU <sources>...]
#                     [OUTPUT <directory>])
#
# Builds <directory>/<name>/ with plugin.yaml, cuda.so, cpu.so, and the sources for `deploy`. Only
# the libraries need a toolkit.
function(gpusweep_add_plugin name)
  cmake_parse_arguments(PLUGIN "" "MANIFEST;OUTPUT" "CUDA;CPU" ${ARGN})
  if(NOT PLUGIN_OUTPUT)
    set(PLUGIN_OUTPUT ${GPUSWEEP_LIBRARY_DIR}/plugins)
  endif()
  get_filename_component(manifest ${PLUGIN_MANIFEST} ABSOLUTE)
  configure_file(${manifest} ${PLUGIN_OUTPUT}/${name}/plugin.yaml COPYONLY)
  get_filename_component(directory ${manifest} DIRECTORY)
  gpusweep_ship(${name}_sources ${directory} ${PLUGIN_OUTPUT}/${name})

  gpusweep_string_literal(text ${manifest})
  get_property(digest GLOBAL PROPERTY GPUSWEEP_KERNEL_DIGEST)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name}_manifest.cpp)
  file(CONFIGURE OUTPUT ${generated} @ONLY CONTENT [[
#include "sdk/plugin.hpp"
const char* const gpusweep::sdk::manifest_text = @text@;
const char* const gpusweep::sdk::kernel_source_digest = "@digest@";
]])

  foreach(backend cuda cpu)
    string(TOUPPER ${backend} keyword)
    if(NOT PLUGIN_${keyword} OR NOT TARGET gpusweep_sdk_${backend})
      continue()
    endif()
    set(library ${name}_${backend})
    add_library(${library} MODULE ${PLUGIN_${keyword}} ${generated})
    target_link_libraries(${library} PRIVATE gpusweep_sdk_entry gpusweep_sdk_${backend})
    target_link_options(${library} PRIVATE -Wl,--exclude-libs,ALL)
    gpusweep_portable(${library})
    if(TARGET product AND NOT "OUTPUT" IN_LIST ARGN)
      add_dependencies(product ${library})
    endif()
    set_target_properties(${library} PROPERTIES
      PREFIX "" OUTPUT_NAME ${backend} LIBRARY_OUTPUT_DIRECTORY ${PLUGIN_OUTPUT}/${name})
  endforeach()
endfunction()

# Gives targets the runtime's C++ standard, which a Jetson TK1's compiler accepts.
function(gpusweep_portable)
  get_property(standard GLOBAL PROPERTY GPUSWEEP_STANDARD)
  set_target_properties(${ARGN} PROPERTIES
    CXX_STANDARD ${standard} CUDA_STANDARD ${standard} POSITION_INDEPENDENT_CODE ON
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()
