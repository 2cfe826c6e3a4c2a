#pragma once

#include <cstdint>
#include <vector>

#include "experiment/yaml_node.hpp"
#include "model/own_program.hpp"

namespace gpusweep {

inline constexpr std::uintmax_t most_program_bytes = std::uintmax_t{1} << 30U;
inline constexpr std::size_t most_program_files = 10'000;  // with the directories

// Reads the entries of `files`, each a file or a whole directory. A resumed run takes only the
// files in `stored`, and they must be unchanged.
program_files read_program_files(const std::vector<const yaml::node*>& entries,
                                 const std::vector<kernel_file>* stored,
                                 std::vector<std::string>& warnings);

}  // namespace gpusweep
