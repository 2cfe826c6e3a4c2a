#pragma once

#include <cstdint>
#include <vector>

#include "experiment/subjects/program/file_finder.hpp"
#include "experiment/subjects/program/own_program.hpp"
#include "experiment/yaml/yaml_node.hpp"

namespace gpusweep {

// What the commands name. Where there is a build, a program or a directory among that may be its
// product, of which a stale copy mustn't travel.
struct named_paths {
  std::vector<std::string> paths;
  std::string build;  // its arguments, or empty if there is none
};

// Reads the entries of `files`, each a file or a directory. What git ignores in a directory
// stays behind, unless it is included, or among the `named` paths. A resumed run takes only the
// files in `stored`, and they must be unchanged.
program_files read_program_files(const std::vector<const yaml::node*>& entries,
                                 const named_paths& named, const std::vector<kernel_file>* stored,
                                 std::vector<std::string>& warnings);

}  // namespace gpusweep
