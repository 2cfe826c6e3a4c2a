# Compiles files of the source tree into programs.

# Sets `variable` to a file's bytes as a C++ string literal. Editing the file configures again.
function(gpusweep_string_literal variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${variable} "\"${escaped}\"" PARENT_SCOPE)
endfunction()

# Defines gpusweep::embedded::<name>() (base/embedded.hpp) in `target`, from the files that match.
function(gpusweep_embed target name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set(entries "")
  foreach(file IN LISTS files)
    get_filename_component(file_name ${file} NAME)
    gpusweep_string_literal(text ${file})
    string(APPEND entries "{\"${file_name}\", ${text}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "base/embedded.hpp"
const std::vector<gpusweep::embedded_file>& gpusweep::embedded::@name@() {
  static const std::vector<embedded_file> files{@entries@};
  return files;
}
]])
  target_sources(${target} PRIVATE ${source})
endfunction()
