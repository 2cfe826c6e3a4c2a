#pragma once

#include <map>
#include <string>
#include <vector>

#include "sdk/program/inside/code_file.hpp"

namespace gpusweep {
namespace sdk {

// Where the user's own code made a call of CUDA's `function`, given the stack from the innermost
// frame on. It passes over NVIDIA's libraries and headers, and what nvcc puts around the launch of
// `kernel`. One of "app.cu:31", "app.cpp:12 (in cv::upload)", "step+0x1c in app" and "app+0x9a1c".
std::string place_among(const std::vector<code_frame>& frames, const std::string& function,
                        const std::string& kernel);

// Finds the places of a recording's sites, on the target, which has the program's files.
class call_places {
 public:
  // A source below the program's start directory is named from there.
  call_places(const std::string& start_directory, const std::string& scratch)
      : start_(start_directory + '/'), log_(scratch + "/lines") {}

  // By their numbers, from the records of one process.
  std::map<std::int64_t, std::string> of_sites_in(const std::string& records);

 private:
  std::string start_;
  std::string log_;
  std::map<std::string, std::map<code_address, std::vector<code_frame>>> known_;  // by file
};

}  // namespace sdk
}  // namespace gpusweep
