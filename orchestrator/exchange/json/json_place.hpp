#pragma once

#include <istream>
#include <string>
#include <vector>

namespace gpusweep {

// The number of a document in a file, and then the keys and indices that lead to a value in it.
using json_path = std::vector<std::string>;

// "line 3, column 18 (/benchmarks/0/real_time)". Parsed values don't know where they stood, so this
// reads the text again.
std::string place_in_json(std::istream& bytes, const std::string& file, const json_path& path);

}  // namespace gpusweep
