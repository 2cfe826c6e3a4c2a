# The orchestrator's libraries, as the interface target gpusweep_libraries.

if(GPUSWEEP_STATIC AND NOT GPUSWEEP_BUNDLE)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
# By file rather than by package, whose targets don't offer a choice of static or shared. The cache
# entries differ by linkage, so that a build tree can switch.
set(archives "")
foreach(name yaml-cpp sqlite3 utf8proc z)
  find_library(GPUSWEEP_${name}_STATIC_${GPUSWEEP_STATIC} ${name} REQUIRED)
  list(APPEND archives ${GPUSWEEP_${name}_STATIC_${GPUSWEEP_STATIC}})
endforeach()
find_path(GPUSWEEP_YAML_INCLUDE yaml-cpp/parser.h REQUIRED)
find_path(GPUSWEEP_SQLITE_INCLUDE sqlite3.h REQUIRED)
find_path(GPUSWEEP_BOOST_INCLUDE boost/asio.hpp REQUIRED)
find_path(GPUSWEEP_EIGEN_INCLUDE Eigen/Cholesky PATH_SUFFIXES eigen3 REQUIRED)
find_path(GPUSWEEP_RAPIDJSON_INCLUDE rapidjson/encodedstream.h REQUIRED)
find_path(GPUSWEEP_UTF8PROC_INCLUDE utf8proc.h REQUIRED)
find_path(GPUSWEEP_ZLIB_INCLUDE zlib.h REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_library(gpusweep_libraries INTERFACE)
target_include_directories(gpusweep_libraries SYSTEM INTERFACE
  ${GPUSWEEP_YAML_INCLUDE} ${GPUSWEEP_SQLITE_INCLUDE} ${GPUSWEEP_BOOST_INCLUDE}
  ${GPUSWEEP_RAPIDJSON_INCLUDE} ${GPUSWEEP_UTF8PROC_INCLUDE} ${GPUSWEEP_ZLIB_INCLUDE})
set(fmt fmt::fmt)
if(GPUSWEEP_STATIC)
  set(fmt static_fmt)
  add_library(static_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/static_fmt.cpp)
  target_include_directories(static_fmt SYSTEM PUBLIC
    $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(static_fmt PUBLIC cxx_std_20)
endif()
target_link_libraries(gpusweep_libraries INTERFACE
  ${archives} ${fmt} nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS} m)
target_compile_features(gpusweep_libraries INTERFACE cxx_std_20)

# Nearly every file of the orchestrator and its tests includes these.
set(GPUSWEEP_COMMON_HEADERS
  <algorithm> <chrono> <cmath> <filesystem> <fstream> <functional> <iostream> <map> <memory>
  <optional> <set> <span> <sstream> <string> <unordered_map> <variant> <vector> <fmt/format.h>)
