set(shipped ${GPUSWEEP_LIBRARY_DIR}/deploy)
gpusweep_ship(ship_tools ${CMAKE_CURRENT_SOURCE_DIR} ${shipped}/tools Makefile install.sh toolchain.sh)
foreach(part orchestrator/agent orchestrator/worker plugins/sdk plugins/kernels plugins/handoff)
  get_filename_component(name ${part} NAME)
  gpusweep_ship(ship_${name} ${PROJECT_SOURCE_DIR}/${part} ${shipped}/core/${name})
endforeach()
configure_file(${PROJECT_SOURCE_DIR}/plugins/sdk/CMakeLists.txt ${shipped}/core/sdk/CMakeLists.txt
  COPYONLY)

get_property(digest GLOBAL PROPERTY GPUSWEEP_KERNEL_DIGEST)
file(CONFIGURE OUTPUT ${shipped}/kernel_digest CONTENT "${digest}")

# Built here only so that the compiler and the linter see it.
if(GPUSWEEP_HAS_CUDA)
  add_library(architectures OBJECT architectures.cpp)
  target_link_libraries(architectures PRIVATE CUDA::cudart_static)
  gpusweep_portable(architectures)
endif()
