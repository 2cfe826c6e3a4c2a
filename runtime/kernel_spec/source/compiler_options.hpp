#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

// An nvcc command line in any of its spellings, as single options. The orchestrator finds in them
// what must travel, and the target makes each compiler's own line from them.
namespace gpusweep {
namespace sdk {

enum class option_tool : std::uint8_t { nvcc, host_compiler, linker };

enum class option_kind : std::uint8_t {
  other,
  for_host_code,  // or otherwise of no use to NVRTC
  architecture,
  clash,  // what is made, where it goes and what is printed are gpusweep's to choose
  macro,
  library_name,
  toolchain,  // a path that never travels, such as the host compiler's
  // The value of each of these is a path that may travel.
  header_folder,
  header,
  library_folder,
  linked_file,
  options_file
};

struct compiler_option {
  option_tool tool;
  option_kind kind;
  std::string name;  // the short one: "-I". Empty for a library or an object that is named by path
  std::string value;

  bool names_path() const { return kind >= option_kind::header_folder; }
  bool is_for_linking() const {
    return kind == option_kind::library_folder || kind == option_kind::linked_file;
  }
};

// Gives the text of an options file, whose path is as the option has it.
using options_reader = std::function<std::string(const std::string& path)>;

// An entry may hold several words, and an option's value may be the next entry. What an options
// file holds follows the option that names it. Throws std::invalid_argument.
std::vector<compiler_option> parse_options(const std::vector<std::string>& entries,
                                           const options_reader& read);

// As a shell would divide a line, with its quotes taken off.
std::vector<std::string> words_of_line(const std::string& line);

// A variable of the environment that lists folders for the host compiler, between colons.
struct search_variable {
  const char* name;
  option_kind kind;
};
const search_variable search_variables[] = {{"CPATH", option_kind::header_folder},
                                            {"CPLUS_INCLUDE_PATH", option_kind::header_folder},
                                            {"LIBRARY_PATH", option_kind::library_folder}};

// An empty entry means ".", and an empty list none.
std::vector<std::string> folders_in_list(const std::string& list);

// nvcc puts the options in these variables before and after those of its command line.
const char* const first_flags_variable = "NVCC_PREPEND_FLAGS";
const char* const last_flags_variable = "NVCC_APPEND_FLAGS";

// By its name: libx.so or libx.so.1.2.
bool is_shared_library(const std::string& path);

}  // namespace sdk
}  // namespace gpusweep
