#pragma once

#include <set>
#include <string>
#include <vector>

namespace gpusweep {
namespace sdk {

// One that holds data and can be read, unlike a device or a setting of the system.
bool is_regular_file(const std::string& path);

// What those files now hold, in sorted pieces that each have the path, a NUL and more. A short
// text's pieces are its lines without their timings, and any other file's are digests of its
// blocks. So a date in one place leaves the rest to be compared.
std::vector<std::string> pieces_of_files(const std::set<std::string>& paths);

}  // namespace sdk
}  // namespace gpusweep
