#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef __CUDACC__
#define GPUSWEEP_HOST_DEVICE __host__ __device__
#else
#define GPUSWEEP_HOST_DEVICE
#endif

namespace gpusweep {
namespace sdk {

enum class element_type : std::uint8_t { float32, float64, uint32 };

inline std::size_t size_of(element_type type) {
  return type == element_type::float64 ? 8 : 4;
}

// Input data: pseudo-random whole numbers from 1 to `largest` that repeat after `period` elements.
// Small whole numbers make float arithmetic exact in any order, so results are compared exactly.
// The period is prime, so an index that is off by a block, a row or a vector still shows.
struct pattern {
  std::uint32_t seed;
  std::uint32_t largest;
  std::uint32_t period;

  GPUSWEEP_HOST_DEVICE std::uint32_t at(std::uint64_t index) const {
    std::uint32_t bits = static_cast<std::uint32_t>(index % period) * 0x9E3779B1U + seed;
    bits = (bits ^ (bits >> 15U)) * 0x85EBCA6BU;
    bits = (bits ^ (bits >> 13U)) * 0xC2B2AE35U;
    return 1 + (bits >> 8U) % largest;
  }
};

double load_element(element_type type, const void* data, std::size_t index);
void store_element(element_type type, void* data, std::size_t index, double value);

// One period of a pattern, ready to be copied.
class pattern_tile {
 public:
  pattern_tile() : values_(1), bytes_(sizeof(double)) {}  // zeros
  pattern_tile(const pattern& source, element_type type);

  double operator[](std::uint64_t index) const { return values_[index % values_.size()]; }

  // Writes the pattern to host memory at the speed of memcpy, as a producer of data would.
  void write(void* to, std::size_t bytes) const;

 private:
  std::vector<double> values_;
  std::vector<unsigned char> bytes_;
};

}  // namespace sdk
}  // namespace gpusweep
