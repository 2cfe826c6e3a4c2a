#pragma once

#include <cstddef>

#include "sdk/cuda/check.hpp"
#include "sdk/workload/element.hpp"

namespace gpusweep {
namespace sdk {

// Each sets `*differs` to 1 if it finds a difference, and otherwise leaves it.

void launch_compare_with_byte(const void* data, std::size_t bytes, unsigned char wanted,
                              unsigned* differs, cudaStream_t stream);

// With copies of a tile that is on the device.
void launch_compare_with_tile(const void* data, std::size_t bytes, const void* tile,
                              std::size_t tile_bytes, unsigned* differs, cudaStream_t stream);

struct likeness {
  element_type type;
  double rtol;  // these two are for reals
  double atol;
  unsigned char found_paint;  // an element that keeps its paint on both sides is unwritten
  unsigned char wanted_paint;
};

void launch_compare(const void* found, const void* wanted, std::size_t bytes, const likeness& rule,
                    unsigned* differs, cudaStream_t stream);

}  // namespace sdk
}  // namespace gpusweep
