# Host-side plugins that misbehave on request, so that faults are tested without a GPU.
set(output ${PROJECT_BINARY_DIR}/tests/plugins)
gpusweep_add_plugin(scripted MANIFEST scripted/plugin.yaml CPU scripted/scripted.cpp OUTPUT ${output})
foreach(name compiling tracing)
  gpusweep_add_plugin(${name} MANIFEST ${name}/plugin.yaml CPU ${name}/cpu.cpp OUTPUT ${output})
endforeach()

foreach(name future_abi no_entry)
  add_library(${name} MODULE ${name}.cpp)
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${output})
  gpusweep_portable(${name})
endforeach()

add_library(fake_nvml MODULE fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_nvml)

add_library(fake_cupti MODULE fake_cupti.cpp)
target_include_directories(fake_cupti PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
set_target_properties(fake_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

get_property(all DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
add_custom_target(test_plugins)
add_dependencies(test_plugins ${all})
