# gpusweep_add_folder(<folder> [<used folder>...])
#
# Makes the library gpusweep_<folder>, from the folder and those below it, with "_" for "/".
# Its include directory holds nothing but a link to the folder, so the compiler finds only the
# headers of folders that it uses.
function(gpusweep_add_folder folder)
  list(TRANSFORM ARGV REPLACE "/" "_" OUTPUT_VARIABLE used)
  list(TRANSFORM used PREPEND gpusweep_)
  list(POP_FRONT used target)

  set(include ${CMAKE_CURRENT_BINARY_DIR}/include/${target})
  get_filename_component(parent ${include}/${folder} DIRECTORY)
  file(MAKE_DIRECTORY ${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${folder} ${include}/${folder} SYMBOLIC)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  list(FILTER sources EXCLUDE REGEX "/(main|entry).cpp$")
  if(sources)
    add_library(${target} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(${target} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} ${scope} ${include})
  target_link_libraries(${target} ${scope} ${used})
endfunction()
