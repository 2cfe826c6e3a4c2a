#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace gpusweep {

inline constexpr std::size_t shortest_segment = 5;

enum class change_kind : std::uint8_t { step, drift, boundary };

struct change_point {
  std::size_t index = 0;  // of the first changed value
  double before = 0;      // medians
  double after = 0;
  change_kind kind = change_kind::step;

  [[nodiscard]] std::optional<double> ratio() const {
    return before == 0 ? std::nullopt : std::optional(after / before);
  }
};

// Where a series' level moves by `margin` or more. A lone spike is no change, and a series with two
// modes is not a string of them. `boundaries` are ascending indices at which something is known to
// have changed, so that no segment spans one.
std::vector<change_point> find_changes(std::span<const double> values, double margin,
                                       std::span<const std::size_t> boundaries = {});

}  // namespace gpusweep
