# Host-side plugins that misbehave on request, so that faults are tested without a GPU.
set(output ${PROJECT_BINARY_DIR}/tests/plugins)
gpusweep_add_plugin(scripted MANIFEST scripted/plugin.yaml CPU scripted/scripted.cpp OUTPUT ${output})
foreach(name auditing compiling crowding one_stream pacing pairing released sampled staged toy_observer tracing)
  gpusweep_add_plugin(${name} MANIFEST ${name}/plugin.yaml CPU ${name}/cpu.cpp OUTPUT ${output})
endforeach()
gpusweep_add_plugin(copying MANIFEST copying/plugin.yaml CUDA copying/cuda.cpp OUTPUT ${output})

foreach(name future_abi no_entry)
  add_library(${name} MODULE ${name}.cpp)
  target_include_directories(${name} PRIVATE ${GPUSWEEP_RUNTIME_DIR})
  set_target_properties(${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${output})
  gpusweep_portable(${name})
endforeach()

add_library(fake_nvml MODULE fake_nvml.cpp)
set_target_properties(fake_nvml PROPERTIES
  OUTPUT_NAME nvidia-ml SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_nvml)

if("GPUSWEEP_HAS_TRACER" IN_LIST GPUSWEEP_INSTRUMENTS)
  add_library(fake_cupti MODULE fake_cupti.cpp)
  target_compile_features(fake_cupti PRIVATE cxx_std_20)
  target_include_directories(fake_cupti SYSTEM PRIVATE ${GPUSWEEP_CUPTI_HEADERS})
  set_target_properties(fake_cupti PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()

add_executable(fake_cuda_program fake_cuda_program.cpp)
target_link_libraries(fake_cuda_program PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(fake_cuda_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# They have no sanitizer, since gpusweep-what_if.so must come first in their process.
add_library(fake_driver SHARED fake_driver/driver.cpp)
target_link_options(fake_driver PRIVATE -Wl,-Bsymbolic
  -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/fake_driver/exports.map)
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_driver)
add_executable(fake_habits fake_driver/habits.cpp)
target_link_libraries(fake_habits PRIVATE fake_driver)
set_target_properties(fake_habits PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
foreach(name fake_driver fake_habits)
  target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_compile_options(${name} PRIVATE -O0 -g -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endforeach()

get_property(all DIRECTORY PROPERTY BUILDSYSTEM_TARGETS)
add_custom_target(test_plugins)
add_dependencies(test_plugins ${all})
