#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "sdk/workload/element.hpp"

#ifdef __CUDACC__
#define GPUSWEEP_HOST_DEVICE __host__ __device__
#else
#define GPUSWEEP_HOST_DEVICE
#endif

namespace gpusweep {
namespace sdk {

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

// One period of an input, ready to be copied.
class pattern_tile {
 public:
  pattern_tile() : pattern_tile(std::vector<unsigned char>(sizeof(double))) {
    values_ = {0};
  }  // zeros
  pattern_tile(const pattern& source, element_type type);
  explicit pattern_tile(std::vector<unsigned char> bytes)
      : bytes_(std::make_shared<const std::vector<unsigned char>>(std::move(bytes))) {}

  const std::vector<unsigned char>& bytes() const { return *bytes_; }

  // Copies share their bytes.
  bool is_copy_of(const pattern_tile& other) const { return bytes_ == other.bytes_; }

  // Not of a tile that was made from bytes.
  double operator[](std::uint64_t index) const { return values_[index % values_.size()]; }

  // Writes the pattern to host memory at the speed of memcpy, as a producer of data would.
  void write(void* to, std::size_t bytes) const;

 private:
  std::vector<double> values_;
  std::shared_ptr<const std::vector<unsigned char>> bytes_;
};

}  // namespace sdk
}  // namespace gpusweep
