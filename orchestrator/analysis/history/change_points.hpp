#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "model/results/run.hpp"

namespace gpusweep {

inline constexpr std::size_t shortest_segment = 5;

// A drift is gradual over a part of the series, and a trend over all of it. A boundary has a known
// cause.
GPUSWEEP_ENUM(change_kind, step, drift, boundary, trend, cycle);

// The nightly job reports a trend each time that it has moved by the margin again.
enum class trends : std::uint8_t { as_one, piece_by_piece };

struct change_point {
  std::size_t index = 0;  // of the first changed value
  double before = 0;      // medians; of a cycle, its least and its most
  double after = 0;
  change_kind kind = change_kind::step;
  double period = 0;  // of a cycle, in the usual intervals between values

  [[nodiscard]] std::optional<double> ratio() const {
    return after > 0 ? ratio_between(before, after) : std::nullopt;
  }
};

// Where a series' level moves by `margin` or more. A lone spike is no change, and a series with two
// modes, cycles or a trend is not a string of them. `boundaries` are ascending indices at which
// something is known to have changed, so that no segment spans one. With the `seconds` at which
// the values were measured, a cycle is followed across missing nights.
std::vector<change_point> find_changes(std::span<const double> values, double margin,
                                       std::span<const std::size_t> boundaries = {},
                                       trends wanted = trends::as_one,
                                       std::span<const double> seconds = {});

// What each value would be at the last one's place in the series' cycles. Empty if it has none.
std::vector<double> in_phase_with_last(std::span<const double> values, double margin,
                                       std::span<const double> seconds = {});

}  // namespace gpusweep
