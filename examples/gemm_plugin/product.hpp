#pragma once

#include <vector>

#include "sdk/pattern.hpp"
#include "sdk/plugin.hpp"

namespace gemm {

// c = a × b, in column order. The inputs are small whole numbers, so the product is exact.
struct product {
  explicit product(const gpusweep::sdk::cell& cell)
      : side(static_cast<std::size_t>(cell.count("side"))), a(side * side), b(a), c(a) {
    const gpusweep::sdk::pattern values = {1, 16, 4093};
    for (std::size_t i = 0; i < a.size(); ++i) {
      a[i] = static_cast<float>(values.at(i));
      b[i] = static_cast<float>(values.at(i + 1000));
    }
  }

  template <class Multiply>
  void time(gpusweep::sdk::recorder& out, Multiply multiply) const {
    const auto times_us = out.sample("call_time", [&] { return gpusweep::sdk::time_us(multiply); });
    out.record_rate("flops", 2e-3 * static_cast<double>(side) * static_cast<double>(a.size()),
                    times_us);
  }

  // One element in each row and each column.
  void verify() const {
    for (std::size_t row = 0; row < side; ++row) {
      const std::size_t column = side - 1 - row;
      float sum = 0;
      for (std::size_t k = 0; k < side; ++k) sum += a[k * side + row] * b[column * side + k];
      if (c[column * side + row] == sum) continue;
      throw gpusweep::sdk::wrong_result(
          gpusweep::sdk::concat("row ", row, " has ", c[column * side + row], ", not ", sum));
    }
  }

  std::size_t side;
  std::vector<float> a;
  std::vector<float> b;
  std::vector<float> c;
};

}  // namespace gemm
