#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace gpusweep {

// What is taken of a metric's samples. `median` is the usual figure, the median of the rounds'
// medians. The others pool the samples of all rounds.
struct statistic {
  std::string name = "median";
  std::optional<double> share;  // of a percentile; `min` is 0, and `max` is 1

  // Throws an input_error without a position.
  static statistic parse(std::string_view text);

  [[nodiscard]] bool is_pooled() const { return name != "median"; }

  // So many that one of them lies beyond a percentile.
  [[nodiscard]] std::size_t samples_needed() const;
};

}  // namespace gpusweep
