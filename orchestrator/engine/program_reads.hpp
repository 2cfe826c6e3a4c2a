#pragma once

#include "engine/code_version.hpp"
#include "targets/target_connection.hpp"

namespace gpusweep {

// The files that a cell's build and one execution of its program have opened or executed. Python's
// compiled modules go by the names of their sources.
struct program_reads {
  // Of its private copy, relative to the experiment's file.
  std::set<std::string> own;
  std::set<std::string> built;   // those that the build has read
  std::set<std::string> remade;  // those that git ignores, and that it has made again

  std::set<std::string> others;  // absolute, as the target has them; less the build's products
  std::string compiled;          // one of them, a program that the execution has itself made
  std::string failure;           // why they aren't known
};

// It follows the program's processes. Where the target refuses that, or the program fails under it,
// it watches the working tree at `root` instead. Throws environment_error.
program_reads observe_reads(target_connection& connected, const manifest& plugin,
                            const cell_version& of, const std::filesystem::path& root);

}  // namespace gpusweep
