#include <algorithm>

#include "product.hpp"

void gpusweep::sdk::measure(const cell& cell, recorder& out) {
  gemm::product work(cell);
  const std::size_t side = work.side;
  work.time(out, [&] {
    std::fill(work.c.begin(), work.c.end(), 0.0F);
    for (std::size_t column = 0; column < side; ++column) {
      for (std::size_t k = 0; k < side; ++k) {
        const float factor = work.b[column * side + k];
        for (std::size_t row = 0; row < side; ++row)
          work.c[column * side + row] += work.a[k * side + row] * factor;
      }
    }
  });
  work.verify();
}
