#include "sdk/jit/ptx/stack_frames.hpp"

#include <sstream>

#include "support/strings.hpp"

namespace gpusweep {
namespace sdk {

// `.local .align 4 .b8 __local_depot0[128];`
std::size_t declared_stack_bytes(const std::string& ptx, const std::string& entry) {
  std::size_t bytes = 0;
  bool counts = false;
  std::istringstream lines(ptx);
  for (std::string line; std::getline(lines, line);) {
    if (contains(line, ".func ")) counts = true;
    if (contains(line, ".entry ")) counts = contains(line, ".entry " + entry + '(');
    if (counts && starts_with(trimmed(line), ".local ") && contains(line, "["))
      bytes += std::stoul(line.substr(line.find('[') + 1));
  }
  return bytes;
}

}  // namespace sdk
}  // namespace gpusweep
