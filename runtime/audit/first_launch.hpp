#pragma once

#include <string>
#include <vector>

#include "audit/test_stand.hpp"

namespace gpusweep {
namespace sdk {

// The outputs of a kernel's launch with the usual paints, for its later launches to be held
// against.
class first_launch {
 public:
  // Keeps what the stand's outputs hold now. Throws `unsupported` if there is no room.
  first_launch(test_stand& stand, const check_definition& check);

  // How the stand's latest launch differs by more than the tolerance, or an empty text. Its outputs
  // held `paint` before.
  std::string find_difference(unsigned char paint = poison_byte) const;

 private:
  struct kept_output {
    std::size_t buffer;
    output_view copy;
    std::vector<tolerance> allowed;  // for each column
  };

  test_stand* stand_;
  check_definition plain_;
  std::vector<kept_output> outputs_;
};

}  // namespace sdk
}  // namespace gpusweep
