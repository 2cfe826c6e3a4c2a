#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "injection/call_stacks.hpp"

namespace gpusweep {
namespace sdk {

// The program and the libraries of this process. dladdr() would search all of a library's symbols
// for each address. One thread at a time.
class loaded_files {
 public:
  // Whether a library has been unloaded since the last call. Another may then have its addresses.
  bool has_lost_one();

  // The text of a `site` (protocol/records.hpp), for a stack that is live.
  std::string describe(const std::string& kernel, const std::vector<stack_frame>& frames);

 private:
  struct code {
    std::uintptr_t start;
    std::uintptr_t base;
    std::string name;
    std::string path;
  };

  void read_again();

  std::map<std::uintptr_t, code> by_end_;
  std::uint64_t loads_ = 0;
  std::uint64_t unloads_ = 0;
  bool is_stale_ = true;
};

}  // namespace sdk
}  // namespace gpusweep
