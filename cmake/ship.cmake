# gpusweep_ship(<target> <from> <to> [<pattern>...])
#
# Keeps a copy of the C++ and CUDA sources under <from>, and of the files that match, under <to>,
# where `gpusweep deploy` finds them.
function(gpusweep_ship target from to)
  # orchestrator/targets/bundle.cpp has the same list.
  set(patterns *.cpp *.cu *.h *.hh *.hpp *.hxx *.cuh *.inc *.inl *.ipp *.tpp *.def ${ARGN})
  list(TRANSFORM patterns PREPEND ${from}/ OUTPUT_VARIABLE in_source)
  list(TRANSFORM patterns PREPEND ${to}/ OUTPUT_VARIABLE in_copy)
  file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${from} ${in_source})
  # A plugin outside the tree may have its build directory among its sources.
  list(FILTER names EXCLUDE REGEX "(^|/)CMakeFiles/")
  file(RELATIVE_PATH built ${from} ${CMAKE_BINARY_DIR})
  list(FILTER names EXCLUDE REGEX "^${built}/")
  set(copies "")
  foreach(name IN LISTS names)
    add_custom_command(OUTPUT ${to}/${name} DEPENDS ${from}/${name} VERBATIM
      COMMAND ${CMAKE_COMMAND} -E copy ${from}/${name} ${to}/${name})
    list(APPEND copies ${to}/${name})
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${copies})
  if(TARGET product)
    add_dependencies(product ${target})
  endif()

  # The copy of a deleted source would still be compiled on a target.
  file(GLOB_RECURSE present ${in_copy})
  foreach(file IN LISTS present)
    if(NOT file IN_LIST copies)
      file(REMOVE ${file})
    endif()
  endforeach()
endfunction()
