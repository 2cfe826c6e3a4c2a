#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

// Whether a script or a program's source says that it makes a file, and doesn't only use it.

namespace gpusweep {

enum class writing : std::uint8_t {
  none,
  perhaps,  // it names the file, and writes some file
  surely
};

struct writing_signs {
  writing how = writing::none;
  std::vector<std::string> lines;  // those that may say what goes into the file
};

// A build script or a shell script.
bool holds_commands(const std::string& path);

// The `names` are files' without their folders, or variables'. A command that has one of the names
// and starts one of the `programs` perhaps writes it. One that starts one of the `writers` surely
// does.
writing_signs signs_of_writing(const std::string& path, const std::string& text,
                               std::set<std::string> names,
                               const std::set<std::string>& programs = {},
                               const std::set<std::string>& writers = {});

}  // namespace gpusweep
