// `pooled_allocations`: what the program frees is kept for its next allocation of that very kind.
#pragma once

#include <cstddef>

#include "what_if/driver.hpp"

namespace gpusweep {
namespace what_if {

enum class memory_source : std::uint8_t { device, pitched, managed, host };

struct allocation {
  memory_source source;
  std::size_t width;
  std::size_t rows;
  unsigned flags;
};

// `pitch` is null unless the source is `pitched`.
result allocate_from_pool(const allocation& wanted, address* made, std::size_t* pitch,
                          asked_call allocate);

// False if it isn't the pool's. Unlike the driver, this doesn't wait for the device.
bool return_to_pool(address freed);

// Frees what is spare, and leaves the rest to the driver.
void empty_pool();

}  // namespace what_if
}  // namespace gpusweep
