#include "sdk/cuda/examination/compare_kernels.hpp"

#include <algorithm>
#include <cstdint>

#include "kernels/traversal.cuh"

namespace gpusweep {
namespace sdk {
namespace {

const unsigned comparing_threads = 256;

unsigned comparing_blocks(std::size_t count) {
  return static_cast<unsigned>(std::min<std::size_t>(count / comparing_threads / 4 + 1, 2048));
}

// One write for each block, since the flag lies in the host's memory.
__device__ void report(bool found, unsigned* differs) {
  if (__syncthreads_or(found ? 1 : 0) != 0 && threadIdx.x == 0) *differs = 1;
}

// Without a tile, each word must be `constant`.
template <class Word>
__global__ void compare_with_tile(const Word* data, std::size_t count, const Word* tile,
                                  std::size_t period, Word constant, unsigned* differs) {
  bool found = false;
  for (std::size_t i = kernels::grid_rank(); i < count; i += kernels::grid_size())
    found = found || data[i] != (tile != nullptr ? tile[i % period] : constant);
  report(found, differs);
}

// A real of any width, from its bits. It gives false for the highest exponent, which may be no
// number.
template <class Bits>
__device__ bool decode(Bits bits, int fraction_bits, double& value) {
  const int sign_bit = 8 * sizeof(Bits) - 1;
  const std::uint64_t one = std::uint64_t(1) << fraction_bits;
  const std::uint64_t code = bits & ~(std::uint64_t(1) << sign_bit);
  const int exponent = static_cast<int>(code >> fraction_bits);
  const int highest = (1 << (sign_bit - fraction_bits)) - 1;
  value = ldexp(static_cast<double>(code % one + (exponent > 0 ? one : 0)),
                max(exponent, 1) - highest / 2 - fraction_bits);
  if (code != bits) value = -value;
  return exponent != highest;
}

template <class Bits>
struct bit_rule {
  int fraction_bits;  // 0 for integers
  double rtol;
  double atol;
  Bits found_paint;
  Bits wanted_paint;
};

template <class Bits>
__global__ void compare(const Bits* found, const Bits* wanted, std::size_t count,
                        bit_rule<Bits> rule, unsigned* differs) {
  bool is_off = false;
  for (std::size_t i = kernels::grid_rank(); i < count; i += kernels::grid_size()) {
    const Bits left = found[i];
    const Bits right = wanted[i];
    if (left == right || (left == rule.found_paint && right == rule.wanted_paint)) continue;
    double a = 0;
    double b = 0;
    is_off = is_off || rule.fraction_bits == 0 || !decode(left, rule.fraction_bits, a) ||
             !decode(right, rule.fraction_bits, b) || fabs(a - b) > rule.atol + rule.rtol * fabs(b);
  }
  report(is_off, differs);
}

template <class Word>
Word repeated(unsigned char byte) {
  return static_cast<Word>(0x0101010101010101U * std::uint64_t(byte));
}

template <class Word>
void compare_words(const void* data, std::size_t bytes, const void* tile, std::size_t tile_bytes,
                   unsigned char constant, unsigned* differs, cudaStream_t stream) {
  const std::size_t count = bytes / sizeof(Word);
  compare_with_tile<<<comparing_blocks(count), comparing_threads, 0, stream>>>(
      static_cast<const Word*>(data), count, static_cast<const Word*>(tile),
      tile_bytes / sizeof(Word), repeated<Word>(constant), differs);
}

void compare_bytes(const void* data, std::size_t bytes, const void* tile, std::size_t tile_bytes,
                   unsigned char constant, unsigned* differs, cudaStream_t stream) {
  const bool has_words =
      bytes % sizeof(std::uint32_t) == 0 && tile_bytes % sizeof(std::uint32_t) == 0;
  (has_words ? compare_words<std::uint32_t> : compare_words<unsigned char>)(data, bytes, tile,
                                                                            tile_bytes, constant,
                                                                            differs, stream);
  check(cudaGetLastError(), "launching the comparing kernel");
}

int fraction_bits_of(element_type type) {
  const int of_reals[] = {3, 2, 7, 10, 23, 52};
  return is_real(type) ? of_reals[static_cast<int>(type)] : 0;
}

template <class Bits>
void compare_as(const void* found, const void* wanted, std::size_t bytes, const likeness& rule,
                unsigned* differs, cudaStream_t stream) {
  const std::size_t count = bytes / sizeof(Bits);
  const bit_rule<Bits> in_bits = {fraction_bits_of(rule.type), rule.rtol, rule.atol,
                                  repeated<Bits>(rule.found_paint),
                                  repeated<Bits>(rule.wanted_paint)};
  compare<<<comparing_blocks(count), comparing_threads, 0, stream>>>(
      static_cast<const Bits*>(found), static_cast<const Bits*>(wanted), count, in_bits, differs);
}

}  // namespace

void launch_compare_with_byte(const void* data, std::size_t bytes, unsigned char wanted,
                              unsigned* differs, cudaStream_t stream) {
  compare_bytes(data, bytes, nullptr, 0, wanted, differs, stream);
}

void launch_compare_with_tile(const void* data, std::size_t bytes, const void* tile,
                              std::size_t tile_bytes, unsigned* differs, cudaStream_t stream) {
  compare_bytes(data, bytes, tile, tile_bytes, 0, differs, stream);
}

void launch_compare(const void* found, const void* wanted, std::size_t bytes, const likeness& rule,
                    unsigned* differs, cudaStream_t stream) {
  const std::size_t size = size_of(rule.type);
  if (size == 1) compare_as<std::uint8_t>(found, wanted, bytes, rule, differs, stream);
  if (size == 2) compare_as<std::uint16_t>(found, wanted, bytes, rule, differs, stream);
  if (size == 4) compare_as<std::uint32_t>(found, wanted, bytes, rule, differs, stream);
  if (size == 8) compare_as<std::uint64_t>(found, wanted, bytes, rule, differs, stream);
  check(cudaGetLastError(), "launching the comparing kernel");
}

}  // namespace sdk
}  // namespace gpusweep
