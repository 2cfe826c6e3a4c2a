// An ordinary program, which knows nothing of gpusweep: it transposes a matrix in tiles, and prints
// how long each turn took.
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <vector>

#ifndef TILE
#define TILE 32
#endif

namespace {

void transpose(const std::vector<unsigned>& from, std::vector<unsigned>& to, std::size_t size) {
  for (std::size_t top = 0; top < size; top += TILE) {
    for (std::size_t left = 0; left < size; left += TILE) {
      for (std::size_t y = top; y < std::min(top + TILE, size); ++y) {
        for (std::size_t x = left; x < std::min(left + TILE, size); ++x)
          to[x * size + y] = from[y * size + x];
      }
    }
  }
}

}  // namespace

int main(int count, char** words) {
  const std::size_t size = count == 2 ? std::strtoul(words[1], nullptr, 10) : 0;
  if (size < 2) {
    std::cerr << "usage: transpose SIZE\n";
    return 2;
  }
  std::vector<unsigned> from(size * size);
  std::vector<unsigned> to(size * size);
  std::iota(from.begin(), from.end(), 0U);
  for (int turn = 0; turn < 10; ++turn) {
    const auto start = std::chrono::steady_clock::now();
    transpose(from, to, size);
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;
    std::cout << "latency: " << std::fixed << taken.count() << " ms\n";
  }
  return to[1] == from[size] ? 0 : 1;
}
