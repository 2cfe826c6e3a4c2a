// The digest of what a program gets back from the device.
#pragma once

#include <cstddef>

#include "what_if/driver.hpp"

namespace gpusweep {
namespace what_if {

// One end of a copy. An array has none of these, and starts at 0.
struct piece {
  address start;
  std::size_t width;
  std::size_t rows;
  std::size_t row_pitch;
  std::size_t slices;
  std::size_t slice_pitch;

  // From its first byte to its last.
  std::size_t extent() const {
    return width * rows * slices == 0 ? 0
                                      : (slices - 1) * slice_pitch + (rows - 1) * row_pitch + width;
  }
};

inline piece row_at(address start, std::size_t bytes) {
  return {start, bytes, 1, 0, 1, 0};
}

void add_result(const piece& arrived);

// Once the stream has come this far. It makes nothing wait for the stream, so a fault in the order
// of the program's work stays as visible as it was.
void add_result_after(handle stream, const piece& coming);

}  // namespace what_if
}  // namespace gpusweep
