# The orchestrator mostly waits, and -O3 would only slow the build.
set(GPUSWEEP_OPTIMISATION -O2 CACHE STRING "For the program itself. All that is timed has -O3")
string(REPLACE "-O3" "${GPUSWEEP_OPTIMISATION}" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
if(CMAKE_UNITY_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC takes the sources that a unity build includes for headers, and for parts of one file.
  add_compile_options(-Wno-subobject-linkage -Wno-shadow)
endif()

# Each folder, and the others that it may include. What those use, it may include too.
gpusweep_add_folder(base libraries)
gpusweep_add_folder(model base protocol)
gpusweep_add_folder(analysis model)
gpusweep_add_folder(search analysis)
gpusweep_add_folder(explain search)
gpusweep_add_folder(store analysis)
gpusweep_add_folder(exchange store support)
gpusweep_add_folder(experiment exchange search kernel_spec program_spec)
gpusweep_add_folder(report explain)
gpusweep_add_folder(targets model program_spec)
gpusweep_add_folder(engine experiment report targets sdk/jit)
gpusweep_add_folder(cli engine)

target_include_directories(gpusweep_search SYSTEM PRIVATE ${GPUSWEEP_EIGEN_INCLUDE})
gpusweep_embed(gpusweep_experiment axes ${GPUSWEEP_RUNTIME_DIR}/sdk/workload/axes.yaml)
gpusweep_embed(gpusweep_store migrations ${PROJECT_SOURCE_DIR}/db/migrations/*.sql)
gpusweep_embed(gpusweep_report schema_outline report/experiment_outline.json)
gpusweep_embed(gpusweep_cli queries ${PROJECT_SOURCE_DIR}/db/queries/*.sql)
gpusweep_embed(gpusweep_cli templates cli/templates/*)
file(CONFIGURE OUTPUT include/gpusweep_base/version.hpp
  CONTENT "#define GPUSWEEP_VERSION \"${PROJECT_VERSION}\"\n")

target_precompile_headers(gpusweep_base PRIVATE ${GPUSWEEP_COMMON_HEADERS})
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM targets gpusweep_base)
foreach(target IN LISTS targets)
  target_precompile_headers(${target} REUSE_FROM gpusweep_base)
endforeach()

add_executable(gpusweep cli/main.cpp)
target_link_libraries(gpusweep PRIVATE gpusweep_cli CLI11::CLI11)

# Every build asks for the commit, and compiles nothing unless that has changed.
set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/source_commit.cpp)
add_custom_target(source_commit BYPRODUCTS ${commit_source} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
    -P ${PROJECT_SOURCE_DIR}/cmake/source_commit.cmake)
target_sources(gpusweep PRIVATE ${commit_source})
set_source_files_properties(${commit_source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(gpusweep source_commit)

set_target_properties(gpusweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpusweep gpusweep-agent gpusweep-injection gpusweep-launcher gpusweep-what_if
  gpusweep-worker)
add_dependencies(product gpusweep)

# Without optimisation, fmt's headers make GCC's intrinsics fail in Eigen's.
set_source_files_properties(search/gaussian_process.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
