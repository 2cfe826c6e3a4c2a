# The orchestrator mostly waits, and -O3 would only slow the build.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

file(GLOB sources CONFIGURE_DEPENDS
  model/*.cpp experiment/*.cpp runner/*.cpp fleet/*.cpp analysis/*.cpp explain/*.cpp store/*.cpp
  exchange/*.cpp report/*.cpp)
add_library(gpusweep_core STATIC ${sources})
target_include_directories(gpusweep_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gpusweep_core PUBLIC gpusweep_libraries gpusweep_sdk)
gpusweep_embed(gpusweep_core axes ${PROJECT_SOURCE_DIR}/plugins/sdk/axes.yaml)
gpusweep_embed(gpusweep_core migrations ${PROJECT_SOURCE_DIR}/db/migrations/*.sql)
gpusweep_embed(gpusweep_core queries ${PROJECT_SOURCE_DIR}/db/queries/*.sql)
gpusweep_embed(gpusweep_core schema_outline report/experiment_outline.json)
gpusweep_embed(gpusweep_core templates cli/templates/*)

file(GLOB sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(gpusweep ${sources})
target_compile_definitions(gpusweep PRIVATE GPUSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpusweep PRIVATE gpusweep_core CLI11::CLI11)
set_target_properties(gpusweep PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(gpusweep gpusweep-agent gpusweep-worker)
add_dependencies(product gpusweep)

target_precompile_headers(gpusweep_core PRIVATE ${GPUSWEEP_COMMON_HEADERS})
target_precompile_headers(gpusweep PRIVATE ${GPUSWEEP_COMMON_HEADERS})
